"""Runs every benchmark of speed, and rewrites docs/speed.md, its chart and its record."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.harness import command, machine
from benchmarks.harness.records import ROOT
from benchmarks.speed import commands, networks, pages
from facade_jax.files import read_json, write_json
from facade_jax.progress import say

PARTS = {
    **{part: ("networks", "--case", part) for part in networks.PARTS},
    "photos": ("photos",),
    "lafr": ("lafr",),
    **{part: ("commands", "--case", part) for part in commands.PARTS},
    "sweep": ("sweep",),
}
"""The command of each, with its options."""


def arguments() -> argparse.Namespace:
    parser = command.argument_parser(__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="keep the others' saved results")
    add("--data", metavar="ECP", help="for the training pipeline, instead of rendered files")
    add("--photos", metavar="DIR", help="to parse beside SegFormer, instead of rendered ones")
    add("--root", type=Path, default=ROOT, metavar="DIR", help="of the pages, if not this checkout")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--render", action="store_true", help="only redraw, from speed.json")
    instead("--warm", action="store_true", help="only fill the compile caches, at low priority")
    return parser.parse_args()


def run_part(part: str, *options: str) -> dict[str, Any] | None:
    say(f"Running {part}")
    (name, *own), start = PARTS[part], time.monotonic()
    line = [sys.executable, "-m", f"benchmarks.speed.{name}", "--json", *own, *options]
    done = subprocess.run(line, stdout=subprocess.PIPE)
    if done.returncode:
        return None
    return {"seconds": round(time.monotonic() - start), "rows": json.loads(done.stdout)}


def warm(parts: list[str]) -> list[str]:
    """Returns the parts that failed."""
    os.nice(19)
    # Threads that spin would waste what little time they are given.
    os.environ["OMP_WAIT_POLICY"] = "passive"
    options = {part: ["--peers", "torch_compile"] for part in networks.PARTS}
    options |= {"sweep": []}
    compiling = (part for part in parts if part in options)
    return [part for part in compiling if not run_part(part, "--rounds", "0", *options[part])]


def measure(args: argparse.Namespace, saved: Path) -> list[str]:
    """Saves each part as it ends. Returns those that failed, whose old results are kept."""
    results, failed = read_json(saved) if saved.exists() else {"parts": {}}, []
    # The peers' tables are worked out from its ceilings, so they change together.
    if "machine" not in results or set(args.only) & set(networks.PARTS):
        results["machine"] = machine.describe()
    options = dict.fromkeys(networks.PARTS, ("--machine", json.dumps(results["machine"])))
    options["pipelines"] = ("--data", args.data) if args.data else ()
    options["photos"] = ("--data", args.photos) if args.photos else ()
    for part in args.only:
        if result := run_part(part, *options.get(part, ())):
            say(f"{part} took {result['seconds']} s")
            results["parts"][part] = json.loads(json.dumps(result), parse_float=_four_figures)
            write_json(saved, results, indent=1)
        else:
            failed.append(part)
    return failed


def main() -> None:
    args = arguments()
    saved, failed = args.root / "benchmarks/records/speed.json", []
    if args.warm:
        failed = warm(args.only)
    elif not args.render:
        failed = measure(args, saved)
    elif not saved.exists():
        sys.exit(f"{saved}: no results to draw; run without --render first")
    if not args.warm and saved.exists():
        pages.render(read_json(saved), args.root)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


def _four_figures(text: str) -> float:
    return float(f"{float(text):.4g}")


if __name__ == "__main__":
    command.run(main)
