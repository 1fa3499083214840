"""The command line that the benchmarks share."""

import argparse
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from facade_jax.cli.process import take_over
from facade_jax.errors import FacadeError


def run(main: Callable[[], None]) -> None:
    """In a process that is set up as `facade-jax` sets up its own."""
    take_over()
    try:
        main()
    except FacadeError as error:
        sys.exit(str(error))


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def timing_parser(
    description: str | None,
    cases: Iterable[str],
    rounds: int | None,
    parts: Mapping[str, Iterable[str]] | None = None,
) -> argparse.ArgumentParser:
    """In `--case`, the name of one of the `parts` stands for that part's cases."""
    parser, cases, parts = argument_parser(description), list(cases), parts or {}

    class Expanding(argparse.Action):
        def __call__(self, _: Any, args: Any, names: Sequence[str], __: Any = None) -> None:
            args.case = list(dict.fromkeys(x for name in names for x in parts.get(name, [name])))

    choices, add = [*parts, *cases], parser.add_argument
    add("--json", action="store_true", help="print JSON instead of a table")
    add("--rounds", type=int, default=rounds, help="timed runs of each side")
    about = "all, or some of: %(choices)s"
    add(
        "--case",
        nargs="+",
        action=Expanding,
        choices=choices,
        default=cases,
        metavar="NAME",
        help=about,
    )
    return parser


def add_precision(parser: argparse.ArgumentParser) -> None:
    choices = ("auto", "float32", "bfloat16")
    parser.add_argument("--precision", choices=choices, default="auto", help="of our side")
