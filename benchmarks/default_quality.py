"""The model card's scores: IoU by class on the held-out photos of the five public sets.

    python benchmarks/default_quality.py SETS [--model DIR] [--refine none]

A class is scored against the set's own class of that meaning, and everything else counts against
it. HSLU's classes are scored where they are visible, and its occlusion over all pixels.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import facade_jax
from facade_jax.data.datasets import Dataset
from facade_jax.data.datasets.facades import CLASSES, SOURCES, open_source
from facade_jax.data.example import HIDDEN
from facade_jax.data.splits import split_dataset
from facade_jax.evaluation.confusion import Confusion
from facade_jax.progress import progress_bar
from facade_jax.vocabulary import IGNORE

COLUMNS = (*CLASSES[1:], "occlusion")


def score(parser: facade_jax.Pipeline, photos: Dataset) -> dict[str, float | None]:
    meanings = [SOURCES[photos.name].renamed.get(name, name) for name in photos.classes]
    tallies: dict[str, Confusion] = defaultdict(lambda: Confusion(("no", "yes")))
    with progress_bar(photos.name, len(photos), "photo") as bar:
        for example in map(photos.example, photos.stems):
            parse, scored = parser(example.photo), example.labels != IGNORE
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
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument("sets", type=Path, metavar="SETS")
    arguments.add_argument("--model", type=Path, metavar="DIR")
    arguments.add_argument("--refine", default="default")
    args = arguments.parse_args()
    parser = facade_jax.load(args.model, refine=args.refine)
    print(f"| Set | Photos | {' | '.join(COLUMNS)} | Seconds a photo |")
    print("|---" + "|---:" * (len(COLUMNS) + 2) + "|")
    for name, source in SOURCES.items():
        split = "1" if source.test_lists else None
        photos = split_dataset(open_source(args.sets, name), source.test_lists, split).test
        start, scores = time.perf_counter(), score(parser, photos)
        cells = ["" if scores.get(c) is None else f"{scores[c]:.1f}" for c in COLUMNS]
        seconds = (time.perf_counter() - start) / len(photos)
        print(f"| {name} | {len(photos)} | {' | '.join(cells)} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
