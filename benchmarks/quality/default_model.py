"""The model card's scores: IoU by class on the held-out photos of the five public sets.

    python -m benchmarks.quality.default_model SETS [--model DIR] [--refine none]

A class is scored against the set's own class of that meaning, and everything else counts against
it. HSLU's classes are scored where they are visible, and its occlusion over all pixels.
"""

import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import facade_jax
from benchmarks.harness import command
from benchmarks.harness.tables import markdown
from benchmarks.quality.photos import held_out, sets_parser
from facade_jax.data.datasets import Dataset
from facade_jax.data.datasets.facades import CLASSES, SOURCES
from facade_jax.data.example import HIDDEN
from facade_jax.evaluation.confusion import Confusion
from facade_jax.progress import progress_bar
from facade_jax.vocabulary import IGNORE

COLUMNS = (*CLASSES[1:], "occlusion")


def score(pipeline: facade_jax.Pipeline, photos: Dataset) -> dict[str, float | None]:
    meanings = [SOURCES[photos.name].renamed.get(name, name) for name in photos.classes]
    tallies: dict[str, Confusion] = defaultdict(lambda: Confusion(("no", "yes")))
    with progress_bar(photos.name, len(photos), "photo") as bar:
        for example in map(photos.example, photos.stems):
            parse, scored = pipeline(example.photo), example.labels != IGNORE
            if example.occlusion is not None:
                tallies["occlusion"].add(example.occlusion == HIDDEN, parse.occlusion)
                scored &= example.occlusion != HIDDEN
            labels, predicted = example.labels[scored], parse.labels[scored]
            for name in set(COLUMNS).intersection(meanings):
                is_true = np.array([meaning == name for meaning in meanings])[labels]
                tallies[name].add(is_true, predicted == parse.classes.index(name))
            bar.update()
    return {name: tally.scores().iou["yes"] for name, tally in tallies.items()}


def main() -> None:
    arguments = sets_parser(__doc__)
    arguments.add_argument("--model", type=Path, metavar="DIR")
    arguments.add_argument("--refine", default="default")
    args = arguments.parse_args()
    pipeline, lines = facade_jax.load(args.model, refine=args.refine), []
    for name in SOURCES:
        photos = held_out(args.sets, name)
        start, scores = time.perf_counter(), score(pipeline, photos)
        cells = ["" if scores.get(c) is None else f"{scores[c]:.1f}" for c in COLUMNS]
        seconds = (time.perf_counter() - start) / len(photos)
        lines.append([name, str(len(photos)), *cells, f"{seconds:.2f}"])
    print(markdown(["Set", "Photos", *COLUMNS, "Seconds a photo"], lines))


if __name__ == "__main__":
    command.run(main)
