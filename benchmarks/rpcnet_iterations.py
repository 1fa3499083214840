"""The RPCNet paper's Table 7: the time of a 512 px image at 0 to 5 iterations, and of one."""

import dataclasses

import cases
import numpy as np
import timing

COUNTS = range(6)


def main() -> None:
    args = timing.arguments(__doc__)
    device, saved = cases.set_up(), cases.random_model("rpcnet_r50_512")
    runs = {}
    for count in COUNTS:
        variant = dataclasses.replace(saved, model=saved.model.clone(iterations=count))
        runs[f"ours {count}"] = cases.our_inference(variant)
        for peer, half in cases.PEERS.items():
            runs[f"{peer} {count}"] = cases.peer_inference(variant, half, device)
    times = timing.median_times(runs, args.rounds)

    columns = {}
    for side in ("ours", *cases.PEERS):
        by_count = [times[f"{side} {count}"] for count in COUNTS]
        columns[side] = [*by_count, float(np.polyfit(COUNTS, by_count, 1)[0])]
    names = [*(f"rpcnet_iterations_{count}" for count in COUNTS), "rpcnet_per_iteration"]
    ours = columns.pop("ours")
    rows = [
        timing.Row(case=name, ms=ours[index], peers={p: ms[index] for p, ms in columns.items()})
        for index, name in enumerate(names)
    ]
    timing.report(rows, args.json)


if __name__ == "__main__":
    main()
