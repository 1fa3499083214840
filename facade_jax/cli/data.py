"""Check a dataset, make an occluded copy of it, or convert it to another format."""

import argparse
import dataclasses
import json
import re
import statistics
from pathlib import Path

import facade_jax
from facade_jax.cli import options
from facade_jax.errors import FacadeError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def add_action(name: str, about: str, out: str) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=about, description=about)
        action.add_argument(
            "--dataset", required=True, metavar="NAME", help="the dataset, such as ecp or folder"
        )
        action.add_argument("--data", type=Path, metavar="DIR", help="the dataset's folder")
        action.add_argument("--out", type=Path, required=True, metavar="DIR", help=out)
        return action

    about = "read every photo and label; report faults, class shares and duplicates"
    add = actions.add_parser("check", help=about, description=about).add_argument
    add("--dataset", default="folder", metavar="NAME", help="such as ecp (default: folder)")
    add("--data", type=Path, metavar="DIR", help="the dataset's folder")
    about = "the folder for contact_sheet.jpg (default: runs/check)"
    add("--out", type=Path, default=Path("runs/check"), metavar="DIR", help=about)
    add("--split-file", metavar="FILE", help="lists of test photos, in place of its own parts")
    add("--split", metavar="N", help="the list or part to test on")
    add("--json", action="store_true", help="print JSON instead of a table")

    about = "copy a dataset with trees and cars pasted in front"
    add = add_action("occlude", about, "a new folder for the copy").add_argument
    about = "percent of each facade to hide, sky not counted (default: 20-60)"
    add("--share", type=_percents, default=(20, 60), metavar="LOW-HIGH", help=about)
    about = "trees (the default), a folder of RGBA files, or DATASET=DIR as in cityscapes=DIR"
    add("--cutouts", default="trees", metavar="SOURCE", help=about)
    add("--seed", type=int, default=0, help="the seed of the random pasting (default: 0)")
    about = "lists of test photos, which get cut-outs of their own"
    add("--split-file", metavar="FILE", help=about)
    add("--split", metavar="N", help="the list or part to test on")
    add("--only-test", action="store_true", help="leave the other photos out")

    about = "build a dataset for tensorflow-datasets, without TensorFlow"
    tfds = add_action("tfds", about, "TFDS's data_dir; gets NAME/1.0.0")
    tfds.add_argument("--name", help="the name to give it in TFDS (default: the dataset's)")


def _percents(text: str) -> tuple[float, float]:
    if not (match := re.fullmatch(r"(\d+\.?\d*)%?-(\d+\.?\d*)%?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 40-50")
    if float(match[2]) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is under 1%; give percents, such as 40-50")
    return float(match[1]), float(match[2])


def run(args: argparse.Namespace) -> None:
    {"check": _check, "occlude": _occlude, "tfds": _build_tfds}[args.action](args)


def _check(args: argparse.Namespace) -> None:
    report = facade_jax.check_dataset(**options.keywords(args))
    print(json.dumps(dataclasses.asdict(report), indent=2) if args.json else report)
    if count := len(report.faults) + len(report.duplicates):
        raise FacadeError(f"the dataset has {count} problem{'s' * (count > 1)}")


def _occlude(args: argparse.Namespace) -> None:
    shares = facade_jax.occlude(**options.keywords(args))
    mean = statistics.fmean(shares.values())
    print(f"Wrote {len(shares)} photos to {args.out}, with {mean:.1f}% hidden on average")
    print(f"Read them with --dataset occluded --data {args.out}")


def _build_tfds(args: argparse.Namespace) -> None:
    from facade_jax.data.datasets import open_dataset
    from facade_jax.data.tfds.writer import build_tfds

    dataset = open_dataset(args.dataset, args.data)
    folder = build_tfds(dataset, args.out, args.name)
    print(f"Wrote {len(dataset)} photos to {folder}")
    print(f"Read them with --dataset tfds:{folder.parent.name} --data {args.out}")
