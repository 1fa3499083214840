"""Measure windows, floors and window-to-wall ratios, and write a report."""

import argparse

import facade_jax
from facade_jax.cli import numbers, options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_photos(parser)
    about = "the height from the ground to the eaves, or a CSV file with photo and height"
    parser.add_argument("--height", type=numbers.length, metavar="METRES", help=about)
    options.add_corners(parser)
    options.add_model_run(parser)


def run(args: argparse.Namespace) -> None:
    from facade_jax.jobs.summaries import CSV, REPORT

    result = facade_jax.survey(**options.keywords(args))
    if result.rows is not None:
        count = sum(row["facade"] is not None for row in result.rows)
        files = f"{args.out / CSV} and {args.out / REPORT}"
        print(f"Measured {count} facade{'s' * (count != 1)}: see {files}")
    options.finish(result, args.out)
