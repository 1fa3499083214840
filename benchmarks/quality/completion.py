"""What the shipped completion recovers on ECP-occluded, from true label maps and from photos.

python -m benchmarks.quality.completion SETS [--model DIR]
"""

import functools
import tempfile
from pathlib import Path

import numpy as np

import facade_jax
from benchmarks.harness import command
from benchmarks.harness.tables import markdown
from benchmarks.quality.photos import MIXED, SHARES, ecp_occluded, sets_parser
from facade_jax.data.datasets import Dataset
from facade_jax.data.datasets.facades import open_source
from facade_jax.data.example import HIDDEN, Example
from facade_jax.evaluation.protocol import evaluate_parser, score
from facade_jax.vocabulary import IGNORE


def on_label_maps(photos: Dataset) -> str:
    def window_iou(iterations: int) -> str:
        def completed(stem: str, _: Example) -> np.ndarray:
            _, labels, occlusion = photos.example(stem)
            hidden = occlusion == HIDDEN
            given = np.where(hidden, np.uint8(IGNORE), labels)
            return facade_jax.complete(given, photos.classes, hidden, iterations=iterations)

        return f"{score(completed, photos.only_hidden()).iou['window']:.1f}"

    counts = range(1, 6)
    return markdown(["Iterations", *map(str, counts)], [["Window IoU", *map(window_iou, counts)]])


def on_photos(model: Path | None, occluded: Dataset, clean: Dataset) -> str:
    def line(title: str, **settings: int | str) -> list[str]:
        parser = facade_jax.load(model, **settings).parser
        hidden, whole = (evaluate_parser(parser, x) for x in (occluded.only_hidden(), clean))
        known = np.mean([iou for name, iou in whole.iou.items() if name in parser.classes])
        return [title, *(f"{x:.2f}" for x in (hidden.iou["window"], hidden.iou["balcony"], known))]

    lines = [line("None", iterations=0), *(line(f"`{x}`", fusion=x) for x in ("blend", "paper"))]
    return markdown(["Completion", "Hidden windows", "Hidden balconies", "Clean photos"], lines)


def main() -> None:
    arguments = sets_parser(__doc__)
    arguments.add_argument("--model", type=Path, metavar="DIR", help="in place of the default one")
    args = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        occluded = functools.partial(ecp_occluded, args.sets, Path(scratch))
        print(on_label_maps(occluded(SHARES[2])), end="\n\n", flush=True)
        mixed = occluded(MIXED)
        print(on_photos(args.model, mixed, open_source(args.sets, "ecp").subset(mixed.stems)))


if __name__ == "__main__":
    command.run(main)
