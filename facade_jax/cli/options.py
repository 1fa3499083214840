"""Options that several commands share."""

import argparse
import dataclasses
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facade_jax.workflows.jobs import Outcome
    from facade_jax.workflows.survey import Survey

RULES = ("default", "paper", "none")


def add_photos(parser: argparse.ArgumentParser, required: bool = True) -> None:
    count = "+" if required else "*"
    parser.add_argument("photos", nargs=count, type=Path, metavar="PHOTOS", help="files or folders")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="for the results")


def add_model(parser: argparse.ArgumentParser) -> None:
    about = "a saved model (default: the bundled one)"
    parser.add_argument("--model", type=Path, metavar="DIR", help=about)


def add_profile(parser: argparse.ArgumentParser) -> None:
    about = "write a JAX trace of the first seconds here, for Perfetto or TensorBoard"
    parser.add_argument("--profile", type=Path, metavar="DIR", help=about)


def add_inference(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("how the model is run").add_argument
    add("--multi-scale", action="store_true", help="the RPCNet paper's 7 scales and a flip")
    add("--scales", nargs="+", type=float, metavar="SCALE", help="scales to average (default: 1)")
    add("--flip", action="store_true", help="average with the mirrored photo")
    add("--stride", type=float, help="between windows, as a share of one (default: 0.75)")
    add("--refine", choices=RULES, help="line revision (default: on for a model, off for masks)")
    add("--iterations", type=int, help="of the completion; 0 leaves it out")
    add("--fusion", choices=("blend", "hidden", "paper"), help="how the completion is used")
    add("--precision", choices=("auto", "float32", "bfloat16"), help="(default: auto)")


def inference_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `facade_jax.load` that the user set."""
    from facade_jax.inference.passes import MULTI_SCALE, Passes

    def given(*names: str) -> dict[str, Any]:
        values = {name: getattr(args, name) for name in names}
        return {name: x for name, x in values.items() if x is not None and x is not False}

    options, changes = (
        given("refine", "iterations", "fusion", "precision"),
        given("scales", "flip", "stride"),
    )
    if changes or args.multi_scale:
        start = MULTI_SCALE if args.multi_scale else Passes()
        options["passes"] = dataclasses.replace(start, **changes)
    return options


def finish(outcome: "Outcome | Survey", out: Path) -> None:
    done, failed = len(outcome.done), len(outcome.failed)
    if failed:
        sys.exit(f"facade-jax: {failed} of {done + failed} photos failed; {done} are in {out}")
    print(f"Wrote the results of {done} photo{'s' * (done != 1)} to {out}")
