"""The command line that the scripts with peers share."""

import argparse
import json
import sys
from collections.abc import Iterable, Sequence

import cases
import machine
import sides
import timing
from cases import CASES, Case
from contest import Contest, Plan, describe_machine

from facade_jax.progress import say


def arguments(
    description: str | None, names: Iterable[str], peers: Sequence[str], rounds: int
) -> argparse.Namespace:
    parser = timing.argument_parser(description, names, rounds)
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers)
    parser.add_argument("--tiny", action="store_true", help="try it out on tiny models")
    # From all.py, so that its parts share one measurement of the ceiling.
    parser.add_argument("--machine", type=json.loads, help=argparse.SUPPRESS)
    timing.add_precision(parser)
    return parser.parse_args()


def make_plan(group: Iterable[Case], peers: Iterable[str], args: argparse.Namespace) -> Plan:
    theirs = {name: sides.PEERS[name] for name in peers}
    return {
        cases.shrunk(case) if args.tiny else case: {"ours": sides.ours(args.precision)}
        | ({} if case.rival else theirs)
        for case in group
    }


def plans(names: Iterable[str], args: argparse.Namespace) -> list[Plan]:
    """One for each set of peers, with every case that is timed against it."""
    groups: dict[str, dict[str, Case]] = {}
    for name in names:
        owner = CASES[name].rival or name
        groups.setdefault(owner, {owner: CASES[owner]})[name] = CASES[name]
    return [make_plan(group.values(), args.peers, args) for group in groups.values()]


def new_contest(args: argparse.Namespace) -> Contest:
    described = args.machine or describe_machine()
    say(machine.in_words(described))
    return Contest(described, args.rounds)


def finish(rows: list[timing.Row], args: argparse.Namespace) -> None:
    by_case = {row["case"]: row for row in rows}
    timing.report([by_case[name] for name in args.case if name in by_case], args.json)
    if args.rounds and (failed := [name for name in args.case if name not in by_case]):
        sys.exit(f"our side failed in {', '.join(failed)}")


def main(description: str | None, task: str, peers: Sequence[str], rounds: int) -> None:
    args = arguments(description, cases.named(task), peers, rounds)
    contest = new_contest(args)
    finish([row for plan in plans(args.case, args) for row in contest.run(plan)], args)
