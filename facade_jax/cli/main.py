"""The `facade-jax` command."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from facade_jax.cli import data, evaluate, predict, refine, survey, train
from facade_jax.errors import FacadeError

COMMANDS = {
    "train": train,
    "predict": predict,
    "survey": survey,
    "evaluate": evaluate,
    "refine": refine,
    "data": data,
}
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _Parser(prog="facade-jax", description="Parse photos of building facades.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        summary = str(module.__doc__).splitlines()[0]
        command = commands.add_parser(
            name, help=summary, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)

    args, overrides = parser.parse_known_args(arguments)
    args.overrides = overrides
    if args.overrides and args.command != "train":
        parser.error(f"unrecognized arguments: {' '.join(args.overrides)}")
    try:
        COMMANDS[args.command].run(args)
    except FacadeError as error:
        sys.exit(f"facade-jax: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"facade-jax: {place}{error.strerror or error}")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
