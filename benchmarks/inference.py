"""The forward pass on one image, from pixels to probabilities, beside PyTorch."""

import cases
import timing


def main() -> None:
    args = timing.arguments(__doc__, cases.MODELS)
    device, rows = cases.set_up(), []
    for case in args.case:
        saved = cases.random_model(case)
        peers = {
            name: cases.peer_inference(saved, half, device) for name, half in cases.PEERS.items()
        }
        rows.append(timing.compare(case, cases.our_inference(saved), peers, args.rounds))
    timing.report(rows, args.json)


if __name__ == "__main__":
    main()
