"""Runs every benchmark, and rewrites the figures, tables and chart of docs/speed.md."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import chart
import pages
from contest import describe_machine

from facade_jax.files import read_json, replacing, write_json
from facade_jax.progress import say

FOLDER = Path(__file__).resolve().parent
PARTS = (*pages.PARTS_WITH_PEERS, *pages.OTHER_PARTS)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="keep the others' saved results")
    add("--data", metavar="ECP", help="for the training pipeline, instead of rendered files")
    add("--docs", type=Path, default=FOLDER.parent / "docs", metavar="DIR", help="of speed.md")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--render", action="store_true", help="only redraw, from speed.json")
    instead("--warm", action="store_true", help="only fill the compile caches, at low priority")
    return parser.parse_args()


def run_part(part: str, *options: str) -> dict[str, Any] | None:
    say(f"Running {part}")
    command, start = [sys.executable, FOLDER / f"{part}.py", "--json", *options], time.monotonic()
    done = subprocess.run(command, stdout=subprocess.PIPE)
    if done.returncode:
        return None
    return {"seconds": round(time.monotonic() - start), "rows": json.loads(done.stdout)}


def warm(parts: list[str]) -> list[str]:
    """Returns the parts that failed."""
    os.nice(19)
    # Threads that spin would waste what little time they are given.
    os.environ["OMP_WAIT_POLICY"] = "passive"
    options = {part: ["--peers", "torch_compile"] for part in pages.PARTS_WITH_PEERS}
    options |= {"sweep": []}
    compiling = (part for part in parts if part in options)
    return [part for part in compiling if not run_part(part, "--rounds", "0", *options[part])]


def measure(args: argparse.Namespace, saved: Path) -> list[str]:
    """Saves each part as it ends. Returns those that failed, whose old results are kept."""
    results, failed = read_json(saved) if saved.exists() else {"parts": {}}, []
    # The peers' tables are worked out from its ceilings, so they change together.
    if "machine" not in results or set(args.only) & set(pages.PARTS_WITH_PEERS):
        results["machine"] = describe_machine()
    options = dict.fromkeys(pages.PARTS_WITH_PEERS, ("--machine", json.dumps(results["machine"])))
    options["pipelines"] = ("--data", args.data) if args.data else ()
    for part in args.only:
        if result := run_part(part, *options.get(part, ())):
            say(f"{part} took {result['seconds']} s")
            results["parts"][part] = json.loads(json.dumps(result), parse_float=_four_figures)
            write_json(saved, results, indent=1)
        else:
            failed.append(part)
    return failed


def render(results: dict[str, Any], docs: Path) -> None:
    page, unmarked = pages.filled((docs / "speed.md").read_text("utf-8"), pages.blocks(results))
    with replacing(docs / "speed.md") as draft:
        draft.write_text(page, "utf-8")
    for name in unmarked:
        say(f"{docs / 'speed.md'} lacks the lines <!-- benchmark: {name} --> and <!-- end -->")
    if rows := pages.headline_rows(results):
        chart.draw(rows, docs / "images" / "speed.png")


def main() -> None:
    args = arguments()
    saved, failed = args.docs / "speed.json", []
    if args.warm:
        failed = warm(args.only)
    elif not args.render:
        failed = measure(args, saved)
    elif not saved.exists():
        sys.exit(f"{saved}: no results to draw; run without --render first")
    if not args.warm and saved.exists():
        render(read_json(saved), args.docs)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


def _four_figures(text: str) -> float:
    return float(f"{float(text):.4g}")


if __name__ == "__main__":
    main()
