"""Trains and scores the rows of the RPCNet paper's tables, and writes them into the docs.

    python benchmarks/occlusion_study.py SETS [--budget paper] [--hours 2]

A finished row is recorded at once and never run again, so the study can be spread over several days
or machines. An unfinished one resumes from its checkpoint. docs/model_card.md describes SETS.
"""

import argparse
import functools
import math
import time
from pathlib import Path
from typing import Any

import pages
from study.report import report
from study.rows import BEST, CONFIGS, rows_of, run_row, score_best
from study.test_sets import ecp_occluded

from facade_jax.files import read_json, write_json
from facade_jax.progress import say

DOCS = Path(__file__).parents[1] / "docs"


def main() -> None:
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = arguments.add_argument
    add("sets", type=Path, metavar="SETS")
    add("--budget", choices=CONFIGS, default="cpu")
    add("--hours", type=float, default=math.inf, help="start no row after this long")
    add("--workdir", type=Path, default=Path("runs/study"), metavar="DIR")
    add("--trial", type=int, metavar="STEPS", help="try the command out, and leave the docs alone")
    add("--best", type=Path, metavar="MODEL", help="also score this model by hidden share")
    args = arguments.parse_args()

    workdir = args.workdir / (f"{args.budget}_trial" if args.trial else args.budget)
    record = (workdir if args.trial else DOCS) / f"study_{args.budget}.json"
    results, start = read_json(record) if record.exists() else {}, time.monotonic()
    occluded = functools.cache(functools.partial(ecp_occluded, args.sets, args.workdir))
    overrides = {"steps": args.trial} if args.trial else {}

    def keep(name: str, result: dict[str, Any]) -> None:
        results[name] = result
        write_json(record, results)
        if not args.trial:
            page = DOCS / "study.md"
            page.write_text(pages.filled(page.read_text(), {args.budget: report(results)})[0])

    if args.best:
        keep(BEST, score_best(args.best, occluded))
    left = [row for row in rows_of(args.budget) if str(row) not in results]
    for number, row in enumerate(left, start=1):
        if time.monotonic() - start > 3600 * args.hours:
            break
        say(f"Row {number} of the {len(left)} that are left: {row}")
        keep(str(row), run_row(row, args.budget, args.sets, workdir, occluded, overrides))
    print(report(results))


if __name__ == "__main__":
    main()
