"""Timing several runs in turn, and reporting it."""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NotRequired, TypedDict

from tqdm import tqdm

WARM_UPS = 2
"""One to compile, and one for the memory to settle."""
SHORTEST_ROUND = 0.2
"""Seconds. A quicker run is repeated, since its first call finds the processor's caches cold."""

Run = Callable[[], Any]
"""Does the work once, and returns only when it is done."""


class Row(TypedDict):
    case: str
    ms: float
    peers: dict[str, float]
    sides: NotRequired[dict[str, dict[str, Any]]]
    """The spread, compile time, memory and so on of "ours" and of each other side."""
    left_out: NotRequired[dict[str, str]]
    """Why each missing side is missing."""
    figures: NotRequired[dict[str, float]]
    """Whatever else the case measures, by its unit."""


def argument_parser(
    description: str | None, cases: Iterable[str] = (), rounds: int = 7
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--rounds", type=int, default=rounds, help="timed runs of each side")
    if cases := list(cases):
        parser.add_argument("--case", nargs="+", choices=cases, default=cases)
    return parser


def add_precision(parser: argparse.ArgumentParser) -> None:
    choices = ("auto", "float32", "bfloat16")
    parser.add_argument("--precision", choices=choices, default="auto", help="of our side")


def time_round(run: Run) -> float:
    """The milliseconds of one call."""
    seconds, began = [], time.perf_counter()
    while (start := time.perf_counter()) < began + SHORTEST_ROUND:
        run()
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds)


def alternate(timers: Mapping[Any, Callable[[], float]], rounds: int) -> dict[Any, list[float]]:
    """Each timer's readings. They take turns, so that a busy spell slows them all."""
    times: dict[Any, list[float]] = {name: [] for name in timers}
    for _ in tqdm(range(rounds), "rounds", leave=False, disable=None):
        for name, timer in timers.items():
            times[name].append(timer())
    return times


def compare(case: str, ours: Run, peers: Mapping[str, Run], rounds: int) -> Row:
    """Medians in this process, for runs that need no framework of their own."""
    timers = {name: partial(time_round, run) for name, run in {"ours": ours, **peers}.items()}
    times = alternate(timers, WARM_UPS + rounds)
    medians = {name: statistics.median(values[WARM_UPS:]) for name, values in times.items()}
    return Row(case=case, ms=medians.pop("ours"), peers=medians)


def report(rows: list[Row], as_json: bool) -> None:
    import tables

    print(json.dumps(rows, indent=2) if as_json else tables.everything(rows), flush=True)
