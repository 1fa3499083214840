"""Our networks beside PyTorch, ONNX Runtime and OpenVINO, on the same random weights.

inference          One image, from pixels to probabilities.
train_step         A batch of 2: losses, gradients and Adam.
rpcnet_iterations  The paper's Table 7: a whole image at 0 to 5 iterations, beside eager PyTorch.
                   And one iteration, as a fifth of five with the completion network alone.
rtfp               A 2560x1440 photo from file to file. Every side decodes, revises and writes with
                   our code, so the reported difference is the share of the final mask's pixels.
"""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from benchmarks.harness import command, machine, tables
from benchmarks.harness.timing import Row
from benchmarks.peers import cases, sides
from benchmarks.peers.cases import CASES, TABLE_7, Case
from benchmarks.peers.contest import Contest, Plan
from facade_jax.progress import say


class Part(NamedTuple):
    cases: list[str]
    peers: Iterable[str]
    rounds: int


PARTS = {
    "inference": Part(cases.named("inference"), sides.PEERS, 7),
    "train_step": Part(cases.named("train"), sides.TORCH, 5),
    "rpcnet_iterations": Part([*TABLE_7, *cases.named("iteration")], sides.PEERS, 5),
    "rtfp": Part(cases.named("photo"), sides.TORCH, 1),
}
EAGER = ("torch_f32", "torch_bf16")


def arguments() -> argparse.Namespace:
    parts = {name: part.cases for name, part in PARTS.items()}
    parser = command.timing_parser(__doc__, [x for own in parts.values() for x in own], None, parts)
    parser.add_argument("--peers", nargs="*", choices=sides.PEERS, default=sides.PEERS)
    parser.add_argument("--tiny", action="store_true", help="try it out on tiny models")
    # From `speed.all`, so that its parts share one measurement of the ceiling.
    parser.add_argument("--machine", type=json.loads, help=argparse.SUPPRESS)
    command.add_precision(parser)
    return parser.parse_args()


def make_plan(group: Iterable[Case], peers: Iterable[str], args: argparse.Namespace) -> Plan:
    theirs = {name: sides.PEERS[name] for name in args.peers if name in peers}
    return {
        cases.shrunk(case) if args.tiny else case: {"ours": sides.ours(args.precision)}
        | ({} if case.rival else theirs)
        for case in group
    }


def by_rival(names: Iterable[str]) -> list[Iterable[Case]]:
    """Each case that has peers, with the cases that are timed against those."""
    groups: dict[str, dict[str, Case]] = {}
    for name in names:
        owner = CASES[name].rival or name
        groups.setdefault(owner, {owner: CASES[owner]})[name] = CASES[name]
    return [group.values() for group in groups.values()]


def measure(part: Part, args: argparse.Namespace) -> Iterator[Row]:
    names = [name for name in part.cases if name in args.case]
    rounds = part.rounds if args.rounds is None else args.rounds
    for group in by_rival(name for name in names if name in CASES):
        yield from Contest(args.machine, rounds).run(make_plan(group, part.peers, args))
    if table := [TABLE_7[name] for name in names if name in TABLE_7]:
        contest = Contest(args.machine, rounds, share_processes=True)
        yield from contest.run(make_plan(table, EAGER, args))


def main() -> None:
    args = arguments()
    args.machine = args.machine or machine.describe()
    say(machine.in_words(args.machine))
    rows = {row["case"]: row for part in PARTS.values() for row in measure(part, args)}
    tables.report([rows[name] for name in args.case if name in rows], args.json)
    if args.rounds != 0 and (failed := [name for name in args.case if name not in rows]):
        sys.exit(f"our side failed in {', '.join(failed)}")


if __name__ == "__main__":
    command.run(main)
