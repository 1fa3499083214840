"""Score a model, or saved masks, on a dataset."""

import argparse
import json
from pathlib import Path

import facade_jax
from facade_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--dataset", required=True, metavar="NAME", help="such as ecp, artdeco or synthetic")
    add("--data", type=Path, metavar="DIR", help="the dataset's folder")
    either = parser.add_mutually_exclusive_group(required=True).add_argument
    either("--model", type=Path, metavar="DIR", help="a saved model, or `facade`, the default one")
    either("--predictions", type=Path, metavar="DIR", help="masks, named after the photos")
    add("--split-file", metavar="FILE", help="lists of test photos, or a name such as ecp_pflnet")
    add("--split", metavar="N", help="the list, fold or part to test on")
    add("--folds", type=int, default=0, metavar="K", help="use a seeded k-fold partition")
    add("--split-seed", type=int, default=0, metavar="SEED", help="the seed of that partition")
    add("--only-hidden", action="store_true", help="score only the pixels behind occluders")
    add("--out", type=Path, metavar="DIR", help="write scores.json and side-by-side pictures here")
    add("--json", action="store_true", help="print JSON instead of a table")
    options.add_run(parser)


def run(args: argparse.Namespace) -> None:
    if scores := facade_jax.evaluate(**options.keywords(args)):
        print(json.dumps(scores.as_dict(), indent=2) if args.json else scores.table())
