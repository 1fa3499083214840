"""Straighten the windows and doors in any model's masks, and complete hidden ones."""

import argparse
from pathlib import Path

import facade_jax
from facade_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_photos(parser)
    add = parser.add_argument
    add("--masks", required=True, type=Path, metavar="DIR", help="a mask named after each photo")
    add("--classes", metavar="DATASET_OR_JSON", help="needed if the masks have no classes.json")
    add("--occlusion", type=Path, metavar="DIR", help="masks, white where the facade is hidden")
    add("--iterations", type=int, help="how often the completion loops; 0 leaves it out")
    add("--completion", type=Path, metavar="DIR", help="a completion network of your own")
    about = "the line revision: ours (the default), RTFP's, or none to list the elements only"
    add("--rule", choices=options.RULES, default="default", help=about)
    add("--targets", nargs="+", metavar="CLASS", help="the classes to revise")
    add("--stages", action="store_true", help="also draw each step, as STEM.stages.jpg")


def run(args: argparse.Namespace) -> None:
    options.finish(facade_jax.refine(**options.keywords(args)), args.out)
