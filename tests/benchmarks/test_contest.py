"""The harness, on sides that only pretend to compute."""

import time

import numpy as np
import pytest

from benchmarks.harness import timing
from benchmarks.harness.workers import Worker, WorkerError
from benchmarks.peers.agreement import TOLERANCES, difference
from benchmarks.peers.cases import Case
from benchmarks.peers.contest import Contest
from benchmarks.peers.sides import Side

PRETENDER = """
import numpy as np
from benchmarks.peers.sides import Work

def write(case, folder):
    return None if case.rival else 1e6

def build(case, folder, backend, seed):
    return Work(lambda: np.random.default_rng(seed).random((1, 8, 8, 3)), np.asarray)
"""
MACHINE = {"platform": "cpu", "ceiling_gflops": {"float32": 1.0, "bfloat16": 2.0}}


def test_only_peers_that_agree_are_reported(tmp_path, monkeypatch):
    (tmp_path / "pretender.py").write_text(PRETENDER)
    monkeypatch.setattr("benchmarks.peers.contest.WRITE_MATERIALS", "pretender:write")
    monkeypatch.syspath_prepend(tmp_path)
    right, wrong = (Side("pretender", {"seed": seed}) for seed in (0, 1))
    big, small = Case("big", {}, 8), Case("small", {}, 8, rival="big")
    peers = {
        "right": right,
        "wrong": wrong,
        "absent": right._replace(needs=("a_package_that_nobody_has",)),
        "broken": right._replace(options={"seed": -1}),
    }
    contest = Contest(MACHINE, rounds=2, start_together=True)
    first, second = contest.run({big: {"ours": right, **peers}, small: {"ours": wrong}})

    ours = first["sides"]["ours"]
    assert ours["lowest_ms"] <= first["ms"] <= ours["highest_ms"]
    assert ours["ceiling_share"] == pytest.approx(0.5 / first["ms"])
    assert first["sides"]["right"]["difference"] == 0
    assert list(first["peers"]) == ["right"]
    assert "differs" in first["left_out"]["wrong"]
    assert "not installed" in first["left_out"]["absent"]
    assert first["left_out"]["broken"].startswith("ValueError")
    # A case with a rival borrows its peers, and is not checked against them.
    assert (second["case"], second["peers"]) == ("small", first["peers"])
    assert "ceiling_share" not in second["sides"]["ours"]


def test_a_late_or_dead_worker_is_an_error():
    with Worker() as late, Worker() as dying:
        with pytest.raises(WorkerError, match="deadline"):
            late.call("time:sleep", 600, deadline=time.monotonic())
        with pytest.raises(WorkerError, match="ended"):
            late.call("os:getpid")
        with pytest.raises(WorkerError, match="died"):
            dying.call("os:_exit", 1)


def test_rounds_alternate():
    clock = iter(range(6)).__next__
    assert timing.alternate({"a": clock, "b": clock}, 3) == {"a": [0, 2, 4], "b": [1, 3, 5]}


def test_a_constant_output_does_not_pass_for_a_nearly_constant_one():
    reference = 0.5 + 0.001 * np.random.default_rng(0).standard_normal((1, 32, 32, 3))
    assert difference(np.full_like(reference, 0.5), reference) == pytest.approx(1, abs=0.05)
    assert difference(reference[..., :2] + 1e-5, reference) < TOLERANCES["inference"]
    assert difference(np.uint8([1, 2, 3, 4]), np.uint8([1, 2, 3, 0])) == 0.25
    assert difference(np.array(3.0), np.array(2.0)) == 0.5
