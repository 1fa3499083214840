"""What the project aims for on an H100, and whether a run's rows reach it."""

from collections.abc import Iterable
from typing import Any

from benchmarks.harness import tables
from benchmarks.harness.timing import Row
from benchmarks.peers.cases import CASES
from benchmarks.peers.contest import REFERENCE

MOST_MS = {"rpcnet_r50_512": 3.0, "rpcnet_per_iteration": 0.25}
LEAST_RATIOS = {"torch_bf16": 2.0, "torch_compile": 1.2}
RATIO_CASES = ("rpcnet_r50_512", "segmenter_b16_448", "rpcnet_r50_512_b2", "segmenter_b16_448_b2")


def verdicts(rows: list[Row]) -> list[dict[str, Any]]:
    """Of our default choices. "met" is None where the figure is missing."""
    by_case, found = {row["case"]: row for row in rows if "ours" in row["sides"]}, []
    for case, most in MOST_MS.items():
        ms = by_case[case]["ms"] if case in by_case else None
        found.append(_verdict(case, f"at most {most:g} ms", ms, ms and ms <= most))
    for case in RATIO_CASES:
        for peer, least in LEAST_RATIOS.items():
            row = by_case.get(case)
            ratio = row["peers"][peer] / row["ms"] if row and peer in row["peers"] else None
            found.append(_verdict(case, f"{least:g}x {peer}", ratio, ratio and ratio >= least))
    return found


def table(rows: list[Row]) -> str:
    words = {True: "met", False: "missed", None: "not measured"}
    lines = [
        [
            f"`{verdict['case']}`",
            verdict["target"],
            "" if verdict["measured"] is None else tables.number(verdict["measured"]),
            words[verdict["met"]],
        ]
        for verdict in verdicts(rows)
    ]
    return tables.markdown(["Case", "Target on an H100", "Measured", "Verdict"], lines, 2)


def faults(rows: list[Row], asked: Iterable[str]) -> list[str]:
    """Where our own side failed, or was not shown to give the CPU's result."""
    by_case, found = {row["case"]: row for row in rows}, []
    for case in asked:
        if case not in by_case:
            found.append(f"{case}: our side was left out, for the reason given above")
        elif CASES[case].task != "photo":
            left_out = by_case[case]["left_out"].items()
            ours = (item for item in left_out if item[0].startswith(("ours", REFERENCE)))
            found += [f"{case}: {side}: {reason}" for side, reason in ours]
    return found


def _verdict(case: str, target: str, measured: float | None, met: Any) -> dict[str, Any]:
    return {"case": case, "target": target, "measured": measured, "met": met}
