"""Remove trees, cars or a mask of your own from photos."""

import argparse
from pathlib import Path

import facade_jax
from facade_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_photos(parser)
    add = parser.add_argument
    about = "white where to paint: a file, or a folder of them (default: what hides a building)"
    add("--mask", type=Path, metavar="PATH", help=about)
    add("--generator", type=Path, metavar="DIR", help="an inpainter of your own")
    options.add_model_run(parser)


def run(args: argparse.Namespace) -> None:
    options.finish(facade_jax.inpaint(**options.keywords(args)), args.out)
