"""Parse photos into masks, overlays, occlusion masks and elements."""

import argparse
from pathlib import Path

from facade_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_photos(parser)
    parser.add_argument("--model", type=Path, metavar="DIR", help="a saved model")
    options.add_profile(parser)
    options.add_inference(parser)


def run(args: argparse.Namespace) -> None:
    from facade_jax.workflows.predict import predict

    settings = options.inference_options(args)
    outcome = predict(args.photos, args.out, args.model, profile=args.profile, **settings)
    options.finish(outcome, args.out)
