"""Options that several commands share."""

import argparse
import dataclasses
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facade_jax.cli import numbers

if TYPE_CHECKING:
    from facade_jax.jobs.runner import Outcome
    from facade_jax.jobs.summaries import Survey

RULES = ("default", "paper", "none")
_NOT_KEYWORDS = ("command", "action", "overrides", "example", "json", "hosts")


def keywords(args: argparse.Namespace) -> dict[str, Any]:
    """For the command's function, whose parameters have the names of its options."""
    from facade_jax.inference.passes import MULTI_SCALE, Passes

    given = {name: x for name, x in vars(args).items() if name not in _NOT_KEYWORDS}
    if shard := join_hosts(args):
        given["shard"] = shard
    changes = {name: given.pop(name) for name in ("scales", "flip", "stride") if name in given}
    if (is_multi_scale := given.pop("multi_scale", False)) or changes:
        start = MULTI_SCALE if is_multi_scale else Passes()
        given["passes"] = dataclasses.replace(start, **changes)
    return given


def add_photos(parser: argparse.ArgumentParser, name: str = "photos", count: str = "+") -> None:
    parser.add_argument(name, nargs=count, type=Path, metavar="PHOTOS", help="files or folders")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the output folder")


def add_model_run(parser: argparse.ArgumentParser) -> None:
    about = "a saved model (default: the one that ships with the package)"
    parser.add_argument("--model", type=Path, metavar="DIR", help=about)
    add_run(parser)


def add_run(parser: argparse.ArgumentParser) -> None:
    add_profile(parser)
    about = "take share I, from 0, of N; an array job gives each task its own I and the same --out"
    sharing = parser.add_mutually_exclusive_group()
    sharing.add_argument("--shard", type=_shard, metavar="I/N", help=about)
    add_hosts(sharing)
    _add_inference(parser)


def add_hosts(parser: Any) -> None:
    about = "run as one of several hosts: auto on a TPU slice or under Slurm, or ADDRESS:PORT,I/N"
    parser.add_argument("--hosts", type=_hosts, metavar="HOW", help=about)


def join_hosts(args: argparse.Namespace) -> tuple[int, int] | None:
    if args.hosts is None:
        return None
    from facade_jax import devices

    return devices.join_hosts(*args.hosts)


def _hosts(text: str) -> tuple[Any, ...]:
    address, _, share = text.partition(",")
    if text != "auto" and not re.fullmatch(r".+:\d+", address):
        raise argparse.ArgumentTypeError(f"{text!r} is neither auto nor like 10.0.0.1:8476,0/2")
    return () if text == "auto" else (address, *_shard(share))


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or int(match[1]) >= int(match[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a share such as 0/4, 1/4, 2/4 or 3/4")
    return int(match[1]), int(match[2])


def add_corners(parser: argparse.ArgumentParser) -> None:
    about = "the facade's corners in pixels, or a CSV file with photo, x1, y1 ... x4, y4"
    parser.add_argument("--corners", type=numbers.corners, metavar="X1,Y1,...,X4,Y4", help=about)


def add_profile(parser: argparse.ArgumentParser) -> None:
    about = "write a JAX trace of the first seconds here, for Perfetto or TensorBoard"
    parser.add_argument("--profile", type=Path, metavar="DIR", help=about)


def _add_inference(parser: argparse.ArgumentParser) -> None:
    """The keywords of `facade_jax.load`. Only those that the user sets are passed on."""
    title = "inference and test-time augmentation"
    add = parser.add_argument_group(title, argument_default=argparse.SUPPRESS).add_argument
    add("--multi-scale", action="store_true", help="use the RPCNet paper's 7 scales and a flip")
    add("--scales", nargs="+", type=float, metavar="SCALE", help="scales to average (default: 1)")
    add("--flip", action="store_true", help="average with the mirrored photo")
    add("--stride", type=float, help="the step between tiles, as a share of one (default: 0.75)")
    add("--refine", choices=RULES, help="line revision (default: on for a model, off for masks)")
    add("--iterations", type=int, help="how often the completion loops; 0 leaves it out")
    add("--fusion", choices=("blend", "hidden", "paper"), help="how the completion joins the parse")
    about = "the number format (default: auto, which is bfloat16 where the hardware has it)"
    add("--precision", choices=("auto", "float32", "bfloat16"), help=about)


def finish(outcome: "Outcome | Survey", out: Path) -> None:
    done, failed = len(outcome.done), len(outcome.failed)
    if failed:
        sys.exit(f"facade-jax: {failed} of {done + failed} photos failed; {done} are in {out}")
    print(f"Wrote the results of {done} photo{'s' * (done != 1)} to {out}")
