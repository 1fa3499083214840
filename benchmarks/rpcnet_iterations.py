"""One RPCNet iteration at 512 px, and the paper's Table 7: a whole image at 0 to 5 iterations.

The iteration is a fifth of five, with the completion network alone. Table 7 has only eager peers.
"""

import dataclasses

import cases
import comparison
import sides

EAGER = ("torch_f32", "torch_bf16")


def main() -> None:
    alone = cases.named("iteration")
    names = [*(case.name for case in cases.TABLE_7), *alone]
    args = comparison.arguments(__doc__, names, list(sides.PEERS), rounds=5)
    contest, rows = comparison.new_contest(args), []
    for plan in comparison.plans([name for name in alone if name in args.case], args):
        rows += contest.run(plan)
    if table := [case for case in cases.TABLE_7 if case.name in args.case]:
        plan = comparison.make_plan(table, [name for name in args.peers if name in EAGER], args)
        rows += dataclasses.replace(contest, share_processes=True).run(plan)
    comparison.finish(rows, args)


if __name__ == "__main__":
    main()
