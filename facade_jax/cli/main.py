"""The `facade-jax` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from facade_jax.cli import (
    data,
    evaluate,
    inpaint,
    label,
    predict,
    reconstruct,
    refine,
    survey,
    train,
)
from facade_jax.cli.process import take_over
from facade_jax.errors import FacadeError, unexpected

COMMANDS = {
    "train": train,
    "predict": predict,
    "survey": survey,
    "inpaint": inpaint,
    "reconstruct": reconstruct,
    "evaluate": evaluate,
    "refine": refine,
    "data": data,
    "label": label,
}
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="facade-jax", description="Parse photos of building facades.")
    parser.set_defaults(hosts=None)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        summary = str(module.__doc__).splitlines()[0]
        command = commands.add_parser(
            name, help=summary, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    take_over()
    parser = build_parser()
    args, overrides = parser.parse_known_args(arguments)
    args.overrides = overrides
    if args.overrides and args.command != "train":
        parser.error(f"unrecognized arguments: {' '.join(args.overrides)}")
    if fault := _fault_of(args):
        if args.command == "train" and args.hosts is not None:
            # A usual exit would wait for the other hosts, while they wait for this one.
            print(fault, file=sys.stderr, flush=True)
            os._exit(1)
        sys.exit(fault)


def _fault_of(args: argparse.Namespace) -> str | None:
    try:
        COMMANDS[args.command].run(args)
    except FacadeError as error:
        return f"facade-jax: {error}"
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return f"facade-jax: {place}{error.strerror or error}"
    except MemoryError:
        return "facade-jax: out of memory"
    except KeyboardInterrupt:
        if args.hosts is not None:
            os._exit(INTERRUPTED)
        sys.exit(INTERRUPTED)
    except Exception as error:
        if args.hosts is None:
            raise
        return f"facade-jax: stopped, perhaps because another host did: {unexpected(error)[:300]}"
    return None
