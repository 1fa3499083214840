"""Timing the sides of some cases in turn, each in its own process."""

import dataclasses
import math
import statistics
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmarks.harness import timing
from benchmarks.harness.workers import SHARED_GPU, Worker, WorkerError
from benchmarks.peers import agreement
from benchmarks.peers.cases import Case
from benchmarks.peers.sides import Side
from facade_jax.progress import say

Plan = Mapping[Case, Mapping[str, Side]]
"""The sides of each case. One of them is "ours"."""

HOSTING, WRITE_MATERIALS = "benchmarks.peers.hosting", "benchmarks.peers.materials:write"
REFERENCE = "cpu"
"""A side of this name is not timed, and the others are checked against it instead of ours."""


@dataclasses.dataclass(eq=False)
class Entry:
    case: Case
    name: str
    side: Side
    worker: Any = None
    facts: dict[str, Any] = dataclasses.field(default_factory=dict)
    output: Any = None
    fault: str = ""

    @contextmanager
    def dropped_on_failure(self) -> Iterator[None]:
        try:
            yield
        except WorkerError as error:
            self.drop(str(error))

    def drop(self, reason: str) -> None:
        if not self.fault:
            self.fault = reason
            say(f"{self.case.name}: {self.name} is left out: {reason}")


@dataclasses.dataclass
class Contest:
    machine: dict[str, Any]
    rounds: int
    """With none, the sides only compile."""
    share_processes: bool = False
    """One process for all the cases of a side, whose peak memory then means nothing."""
    start_together: bool = False
    """Compile all sides at once, which saves time where there are cores to spare."""
    start_by: float = math.inf
    finish_by: float = math.inf
    """On the clock of `time.monotonic`. A side that is late is left out."""

    def run(self, plan: Plan) -> list[timing.Row]:
        entries = [Entry(case, *side) for case, sides in plan.items() for side in sides.items()]
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            flops = self._write_materials(entries, scratch)
            self._start(entries, scratch, stack)
            if not self.rounds:
                return []
            self._time(entries)
        for case in plan:
            _check([entry for entry in _running(entries) if entry.case is case])
        rows = (self._row(case, entries, flops) for case in plan)
        return [row for row in rows if row]

    def _write_materials(self, entries: list[Entry], scratch: Path) -> dict[str, int | None]:
        flops: dict[str, int | None] = {}
        with Worker({"JAX_PLATFORMS": "cpu"}) as writer:
            call = partial(writer.call, deadline=self.start_by)
            for entry in entries:
                case, side, folder = entry.case, entry.side, scratch / entry.case.name
                if missing := [package for package in side.needs if not find_spec(package)]:
                    entry.drop(f"{missing[0]} is not installed")
                elif side.export and self.machine["platform"] != "cpu":
                    entry.drop("it is timed on CPUs only")
                with entry.dropped_on_failure():
                    if case.name not in flops:
                        flops[case.name] = call(WRITE_MATERIALS, case, folder)
                    if side.export and not entry.fault:
                        call(side.export, folder)
        return flops

    def _start(self, entries: list[Entry], scratch: Path, stack: ExitStack) -> None:
        workers: dict[Any, Worker] = {}
        waves = [_running(entries)] if self.start_together else [[e] for e in _running(entries)]
        for wave in waves:
            for entry in wave:
                case, side = entry.case, entry.side
                say(f"{case.name}: starting {entry.name}")
                key = entry.name if self.share_processes else entry
                if key not in workers:
                    workers[key] = stack.enter_context(
                        Worker(SHARED_GPU | (side.environment or {}))
                    )
                entry.worker, folder = workers[key], scratch / case.name
                with entry.dropped_on_failure():
                    backend = self.machine["platform"]
                    entry.worker.ask(f"{HOSTING}:start", side, case, folder, backend)
            for entry in _running(wave):
                with entry.dropped_on_failure():
                    entry.facts = entry.worker.answer(self.start_by)
        # Now, while every side of a training case has taken the same number of steps.
        for entry in _running(entries):
            entry.output = self._call(entry, f"{HOSTING}:output", entry.case.name)

    def _time(self, entries: list[Entry]) -> None:
        timers = {
            entry: partial(self._call, entry, f"{HOSTING}:time_once", entry.case.name)
            for entry in _running(entries)
            if entry.name != REFERENCE
        }
        for entry, times in timing.alternate(timers, self.rounds).items():
            if entry.fault:
                continue
            ms = [time / entry.case.repeats for time in times]
            entry.facts |= {
                "ms": statistics.median(ms),
                "lowest_ms": min(ms),
                "highest_ms": max(ms),
            }
            if not self.share_processes:
                entry.facts["peak_mb"] = self._call(
                    entry, "benchmarks.harness.workers:peak_megabytes"
                )
            if entry.case.task == "photo":  # Its warm-up saw one tile only.
                entry.output = self._call(entry, f"{HOSTING}:output", entry.case.name)

    def _call(self, entry: Entry, function: str, *arguments: Any) -> Any:
        with entry.dropped_on_failure():
            return entry.worker.call(function, *arguments, deadline=self.finish_by)

    def _row(self, case: Case, entries: list[Entry], flops: dict[str, Any]) -> timing.Row | None:
        ceiling = max(self.machine["ceiling_gflops"].values())
        sides, left_out = {}, {}
        for entry in entries:
            is_rivals_peer = entry.case.name == case.rival and _is_peer(entry.name)
            if entry.case is not case and not is_rivals_peer:
                continue
            if entry.fault:
                left_out[entry.name] = entry.fault
            elif entry.name != REFERENCE:
                sides[entry.name] = facts = dict(entry.facts)
                if count := flops[entry.case.name]:
                    facts["ceiling_share"] = count / case.repeats / facts["ms"] / 1e6 / ceiling
                if is_rivals_peer:
                    facts.pop("difference", None)
        # If our default fails on a GPU, the figures of our other choices are still worth having.
        if not (ours := next((name for name in sides if not _is_peer(name)), None)):
            return None
        sides = {ours: sides[ours]} | sides
        peers = {name: facts["ms"] for name, facts in sides.items() if _is_peer(name)}
        return timing.Row(
            case=case.name, ms=sides[ours]["ms"], peers=peers, sides=sides, left_out=left_out
        )


def _running(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.fault]


def _is_peer(name: str) -> bool:
    return name != REFERENCE and not name.startswith("ours")


def _check(entries: list[Entry]) -> None:
    """Drops the sides of a case that disagree with its reference."""
    by_name = {entry.name: entry for entry in entries}
    reference = by_name.get(REFERENCE) or by_name.get("ours")
    for entry in entries:
        if reference and entry is not reference:
            difference = agreement.difference(entry.output, reference.output)
            entry.facts |= {"difference": difference, "checked_against": reference.name}
            if not difference <= agreement.TOLERANCES[entry.case.task]:
                entry.drop(
                    f"it took {entry.facts.get('ms', math.nan):,.0f} ms, but its output differs "
                    f"from that of {reference.name} by {difference:.2g}"
                )
