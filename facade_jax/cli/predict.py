"""Parse photos into masks, overlays, occlusion masks and elements."""

import argparse

from facade_jax.cli import options
from facade_jax.errors import FacadeError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_photos(parser, required=False)
    about = "instead of PHOTOS, render a facade behind trees and parse that"
    parser.add_argument("--example", action="store_true", help=about)
    options.add_model_run(parser)


def run(args: argparse.Namespace) -> None:
    if bool(args.photos) == args.example:
        raise FacadeError("give either PHOTOS (files or folders), or --example for a rendered one")

    settings = options.model_run(args)
    if args.example:
        from facade_jax.jobs.example import predict_example

        outcome = predict_example(args.out, **settings)
        for photo, mask in outcome.done.items():
            print(f"Rendered {photo}; its parse is drawn in {mask.with_suffix('.overlay.jpg')}")
    else:
        from facade_jax.jobs.predict import predict

        outcome = predict(args.photos, args.out, **settings)
    options.finish(outcome, args.out)
