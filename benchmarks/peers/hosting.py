"""What a side's process does on request. It keeps each case's work between requests."""

import importlib
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness.timing import WARM_UPS, time_round
from benchmarks.peers.cases import Case
from benchmarks.peers.sides import Side, Work
from facade_jax import heap

_works: dict[str, Work] = {}
_results: dict[str, Any] = {}


def start(side: Side, case: Case, folder: Path, backend: str) -> dict[str, Any]:
    """Loads, compiles and warms up. The compile time is all of that, less the warm calls."""
    heap.keep_freed_memory()  # The peers gain from it as we do.
    module = importlib.import_module(side.module)
    clock = [time.perf_counter()]
    work = _works[case.name] = module.build(case, folder, backend, **side.options)
    for _ in range(WARM_UPS):
        _results[case.name] = (work.warm_up or work.run)()
        heap.release_stranded_memory()
        clock.append(time.perf_counter())
    first, *_, last = np.diff(clock)
    return {"compile_s": max(0.0, float(first - last)), "cache": work.cache()}


def time_once(name: str) -> float:
    def run() -> None:
        _results[name] = _works[name].run()

    heap.release_stranded_memory()
    return time_round(run)


def output(name: str) -> np.ndarray:
    """Of the latest run."""
    return _works[name].read(_results[name])
