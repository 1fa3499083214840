"""Timing several runs in turn."""

import statistics
import time
from collections.abc import Callable, Mapping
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
