"""Train a model, or resume its training.

Any field of the config can be overridden, as in --config.steps=100 or --config.data.root=DIR.
"""

import argparse
import re
from pathlib import Path

from facade_jax.cli import options
from facade_jax.errors import FacadeError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", required=True, help="a config file, or a shipped one's name")
    about = "the folder for checkpoints, logs and the model (default: runs/CONFIG)"
    parser.add_argument("--workdir", type=Path, help=about)
    options.add_profile(parser)
    options.add_hosts(parser)


def run(args: argparse.Namespace) -> None:
    overrides = _parse_overrides(args.overrides)

    from facade_jax.training.config_files import load_config

    config = load_config(args.config, overrides)

    from facade_jax.training.loop import train

    options.join_hosts(args)
    file, _, variant = args.config.partition(":")
    name = "_".join([Path(file).stem, *re.findall(r"\w+", variant)])
    if scores := train(config, args.workdir or Path("runs", name), args.profile).scores:
        print(scores.table())


def _parse_overrides(arguments: list[str]) -> dict[str, str]:
    overrides, remaining = {}, iter(arguments)
    for argument in remaining:
        flag, equals, joined = argument.partition("=")
        if not flag.startswith("--config."):
            raise FacadeError(
                f"unrecognized argument {argument}; fields are set as --config.steps=9"
            )
        value = joined if equals else next(remaining, None)
        if value is None or value.startswith("--"):
            raise FacadeError(f"{flag} needs a value, as in {flag}=VALUE")
        overrides[flag.removeprefix("--config.")] = value
    return overrides
