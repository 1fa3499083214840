"""Parse photos into masks, overlays, occlusion masks and elements."""

import argparse

import facade_jax
from facade_jax.cli import options
from facade_jax.errors import FacadeError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_photos(parser, count="*")
    about = "instead of PHOTOS, render a facade behind trees and parse that"
    parser.add_argument("--example", action="store_true", help=about)
    options.add_model_run(parser)


def run(args: argparse.Namespace) -> None:
    if bool(args.photos) == args.example:
        raise FacadeError("give either PHOTOS (files or folders), or --example for a rendered one")
    given = options.keywords(args)
    if photos := given.pop("photos"):
        outcome = facade_jax.predict(photos, **given)
    else:
        outcome = facade_jax.predict_example(**given)
        for photo, mask in outcome.done.items():
            print(f"Rendered {photo}; its parse is drawn in {mask.with_suffix('.overlay.jpg')}")
    options.finish(outcome, args.out)
