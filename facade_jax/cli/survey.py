"""Measure windows, floors and window-to-wall ratios, and write a report."""

import argparse
from pathlib import Path

from facade_jax.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_photos(parser)
    add = parser.add_argument
    about = "from the ground to the eaves, or a CSV file with photo and height; adds metres"
    add("--height", type=_height, metavar="METRES", help=about)
    about = "of one photo's facade, in pixels; or a CSV file with photo, x1, y1 ... x4, y4"
    add("--corners", type=_corners, metavar="X1,Y1,...,X4,Y4", help=about)
    options.add_model(parser)
    options.add_profile(parser)
    options.add_inference(parser)


def _height(text: str) -> float | Path:
    try:
        return float(text.replace(",", ".").removesuffix("m"))
    except ValueError:
        return Path(text)


def _corners(text: str) -> list[float] | Path:
    try:
        return [float(number) for number in text.replace(",", " ").split()]
    except ValueError:
        return Path(text)


def run(args: argparse.Namespace) -> None:
    from facade_jax.workflows.summaries import CSV, REPORT
    from facade_jax.workflows.survey import survey

    given = {"height": args.height, "corners": args.corners, "profile": args.profile}
    result = survey(args.photos, args.out, args.model, **given, **options.inference_options(args))
    count = sum(row["facade"] is not None for row in result.rows)
    print(
        f"Measured {count} facade{'s' * (count != 1)}: see {args.out / CSV} and {args.out / REPORT}"
    )
    options.finish(result, args.out)
