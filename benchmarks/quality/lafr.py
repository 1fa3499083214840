"""Scores folders of predicted masks as they are, after the paper's rule, and after the default.

    python -m benchmarks.quality.lafr --masks ecp DATA/ecp predictions/ecp [--masks ...]

A folder holds STEM.png, and may hold STEM.npz with the model's "probabilities". Several folders
after one dataset, such as the splits of a protocol, are scored apart and then averaged.
"""

from pathlib import Path

import numpy as np

from benchmarks.harness import command
from benchmarks.harness.tables import markdown
from facade_jax.data.classes import match_classes
from facade_jax.data.datasets import Dataset, open_dataset
from facade_jax.evaluation.boundaries import Boundaries
from facade_jax.evaluation.confusion import Confusion
from facade_jax.imaging.masks.folder import MaskFolder
from facade_jax.lafr import revise
from facade_jax.vocabulary import class_key

RULES = ("none", "paper", "default")
SCORES = ("Mean IoU", "Window IoU", "Boundary F")


def score_folder(dataset: Dataset, folder: Path) -> np.ndarray:
    """(rules, scores) in percent."""
    masks = MaskFolder(folder, dataset.classes)
    to_dataset = match_classes(masks.own_classes, dataset.classes)
    tallies = {rule: (Confusion(dataset.classes), Boundaries(dataset.classes)) for rule in RULES}
    for stem in masks.stems:
        example, labels = dataset.example(stem), masks.read_own(stem)
        probabilities = read_probabilities(folder / f"{stem}.npz")
        for rule, (confusion, boundaries) in tallies.items():
            revision = revise(
                example.photo, labels, masks.own_classes, probabilities=probabilities, rule=rule
            )
            predicted = to_dataset[revision.labels]
            confusion.add(example.labels, predicted)
            boundaries.add(example.labels, predicted)
    return np.array([summary(*tally) for tally in tallies.values()], np.float64)


def read_probabilities(path: Path) -> np.ndarray | None:
    if not path.exists():
        return None
    with np.load(path) as archive:
        return archive["probabilities"]


def summary(confusion: Confusion, boundaries: Boundaries) -> list[float | None]:
    scores = confusion.scores()
    iou = {class_key(name): score for name, score in scores.iou.items()}
    return [scores.mean_iou, iou.get("window"), boundaries.f_score()]


def main() -> None:
    parser = command.argument_parser(__doc__)
    parser.add_argument(
        "--masks",
        nargs="+",
        action="append",
        required=True,
        metavar=("DATASET DATA_DIR FOLDER", "FOLDER"),
        help="a dataset's name, its folder, and folders of masks",
    )
    groups = parser.parse_args().masks
    if any(len(group) < 3 for group in groups):
        parser.error("--masks needs a dataset's name, its folder, and a folder of masks")
    lines = []
    for name, root, *folders in groups:
        dataset = open_dataset(name, root)
        table = np.mean([score_folder(dataset, Path(folder)) for folder in folders], axis=0)
        title = folders[0] + (f" and {len(folders) - 1} more" if folders[1:] else "")
        for rule, row in zip(RULES, table, strict=True):
            lines.append([name, title, rule, *(f"{score:.2f}" for score in row)])
    print(markdown(["Dataset", "Masks", "Rule", *SCORES], lines, text_columns=3))


if __name__ == "__main__":
    command.run(main)
