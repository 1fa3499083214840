"""Trains and scores the rows of the RPCNet paper's tables, into benchmarks/records/study.md.

    python -m benchmarks.quality.study SETS [--budget paper] [--hours 2]

A finished row is recorded at once and never run again, so the study can be spread over several days
or machines. An unfinished one resumes from its checkpoint.
"""

import functools
import math
import time
from pathlib import Path
from typing import Any

from benchmarks.harness import command, records
from benchmarks.quality.photos import ecp_occluded, sets_parser
from benchmarks.quality.study.report import report
from benchmarks.quality.study.rows import BEST, CONFIGS, rows_of, run_row, score_best
from facade_jax.files import read_json, write_json
from facade_jax.progress import say


def main() -> None:
    arguments = sets_parser(__doc__)
    add = arguments.add_argument
    add("--budget", choices=CONFIGS, default="cpu")
    add("--hours", type=float, default=math.inf, help="start no row after this long")
    add("--workdir", type=Path, default=Path("runs/study"), metavar="DIR")
    add("--trial", type=int, metavar="STEPS", help="try the command out, and record nothing")
    add("--best", type=Path, metavar="MODEL", help="also score this model by hidden share")
    args = arguments.parse_args()

    workdir = args.workdir / (f"{args.budget}_trial" if args.trial else args.budget)
    record = (workdir if args.trial else records.RECORDS) / f"study_{args.budget}.json"
    results, start = read_json(record) if record.exists() else {}, time.monotonic()
    occluded = functools.cache(functools.partial(ecp_occluded, args.sets, args.workdir))
    overrides = {"steps": args.trial} if args.trial else {}

    def keep(name: str, result: dict[str, Any]) -> None:
        results[name] = result
        write_json(record, results)
        if not args.trial:
            records.fill(records.RECORDS / "study.md", {args.budget: report(results)})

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
    command.run(main)
