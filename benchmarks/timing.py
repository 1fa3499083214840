"""Timing ourselves and our peers in turn, and reporting it."""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypedDict

from tqdm import tqdm

WARM_UPS = 2
"""One to compile, and one for the memory to settle."""

Run = Callable[[], Any]
"""Does the work once, and returns only when it is done."""


class Row(TypedDict):
    case: str
    ms: float
    peers: dict[str, float]


def arguments(
    description: str | None, cases: Iterable[str] = (), rounds: int = 7
) -> argparse.Namespace:
    cases = list(cases)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--rounds", type=int, default=rounds, help="timed runs of each side")
    if cases:
        parser.add_argument("--case", nargs="+", choices=cases, default=cases)
    return parser.parse_args()


def median_times(runs: Mapping[str, Run], rounds: int) -> dict[str, float]:
    """Median milliseconds once warm. The runs alternate, so a busy spell slows them all."""
    times: dict[str, list[float]] = {name: [] for name in runs}
    for _ in tqdm(range(WARM_UPS + rounds), "rounds", leave=False, disable=None):
        for name, run in runs.items():
            start = time.perf_counter()
            run()
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: statistics.median(values[WARM_UPS:]) for name, values in times.items()}


def compare(case: str, ours: Run, peers: Mapping[str, Run], rounds: int) -> Row:
    times = median_times({"ours": ours, **peers}, rounds)
    return Row(case=case, ms=times.pop("ours"), peers=times)


def report(rows: list[Row], as_json: bool) -> None:
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    peers = list(dict.fromkeys(name for row in rows for name in row["peers"]))
    print(f"{'case':28}{'ours, ms':>10}" + "".join(f"{name + ', ms':>22}" for name in peers))
    for row in rows:
        cells = [row["peers"].get(name) for name in peers]
        texts = ["" if ms is None else f"{ms:.1f} ({ms / row['ms']:.2f}x)" for ms in cells]
        print(f"{row['case']:28}{row['ms']:10.1f}" + "".join(f"{text:>22}" for text in texts))
