"""Checks a GPU's results against the CPU's, and times every case there beside PyTorch.

It runs from a checkout, with no network or dataset. Each `ours_...` side makes other choices. The
sides of a stage compile together and are then timed in turn; one that is late is left out.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # Nothing need be installed.

from benchmarks.harness import command, machine, tables, timing
from benchmarks.peers import cases, gpu_targets, sides
from benchmarks.peers.cases import CASES, Case
from benchmarks.peers.contest import REFERENCE, Contest
from facade_jax.files import write_json
from facade_jax.progress import say

STAGES = [
    (("inference", "iteration"), 0.40),
    (("train",), 0.85),
    (("photo",), 1.0),
]
"""Tasks, the most important first, and the share of the time by which they must be done."""
TIMING_SHARE = 0.07
"""Of the time, kept at the end of each stage for its rounds."""
PEERS = ("torch_bf16", "torch_compile")
_FOLDED = {"graphs": True, "triton": False, "fold": True, "by_element": True}
OTHER_CHOICES = {
    "segmenter": {
        "xla_attention": {"attention": "xla"},
        "cublas": {"triton": False, "by_element": True},
    },
    "rpcnet": {
        "graphs": {"graphs": True},
        "folded": _FOLDED,
        "fused": _FOLDED | {"fuse_bias": True},
        "rolled": {"unroll": False},
        "taps": {"atrous": "taps"},
    },
}
"""By architecture: the fields of `ops.Choices` that each further side of ours changes."""
ONLY_FOR = {"rolled": "iteration", "taps": "inference"}


def our_sides(case: Case, args: argparse.Namespace) -> Iterator[tuple[str, sides.Side]]:
    precision = args.precision
    yield "ours", sides.ours(precision)
    if case.task == "photo" or case.rival:
        return
    yield REFERENCE, sides.ours("float32")._replace(environment={"JAX_PLATFORMS": "cpu"})
    if args.defaults_only:
        return
    for name, choices in OTHER_CHOICES[case.settings["architecture"]].items():
        if ONLY_FOR.get(name, case.task) == case.task:
            yield f"ours_{name}", sides.ours(precision, **choices)
    if case.task == "inference":
        yield "ours_float32", sides.ours("float32")


def arguments() -> argparse.Namespace:
    parser = command.timing_parser(__doc__, CASES, rounds=3)
    add = parser.add_argument
    add("--peers", nargs="*", choices=sides.TORCH, default=PEERS)
    add("--out", type=Path, default=Path("results/gpu.json"), help="(default: %(default)s)")
    add("--deadline", type=float, default=460, metavar="SECONDS", help="(default: %(default)s)")
    add("--defaults-only", action="store_true", help="leave out our other choices")
    add("--tiny", action="store_true", help="try it out on tiny models, with or without a GPU")
    command.add_precision(parser)
    return parser.parse_args()


def main() -> None:
    args, began = arguments(), time.monotonic()
    described = machine.describe(began + args.deadline)
    if described["platform"] != "gpu" and not args.tiny:
        sys.exit("JAX finds no GPU; --tiny tries this benchmark out on the CPU")
    say(machine.in_words(described))

    rows: list[timing.Row] = []
    for tasks, share in STAGES:
        peers = {name: sides.PEERS[name] for name in args.peers}
        plan = {
            cases.shrunk(case) if args.tiny else case: dict(our_sides(case, args))
            | ({} if case.rival else peers)
            for case in map(CASES.get, args.case)
            if case.task in tasks
        }
        if not plan:
            continue
        finish_by = began + share * args.deadline
        start_by = finish_by - TIMING_SHARE * args.deadline
        contest = Contest(
            described, args.rounds, start_together=True, start_by=start_by, finish_by=finish_by
        )
        new_rows = contest.run(plan)
        rows += new_rows
        say(f"After {time.monotonic() - began:.0f} s:\n\n{tables.everything(new_rows)}\n")
        verdicts = [] if args.tiny else gpu_targets.verdicts(rows)
        write_json(args.out, {"machine": described, "rows": rows, "targets": verdicts})

    if args.json:
        tables.report(rows, as_json=True)
    elif args.tiny:
        print(tables.times(rows))
    else:
        print(tables.times(rows), gpu_targets.table(rows), sep="\n\n")
    if faults := gpu_targets.faults(rows, args.case):
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    command.run(main)
