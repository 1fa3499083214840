"""Our own whole pipelines: starting up, predicting folders, training, and loading crops.

It needs no dataset: photos are rendered, and models have random weights.
"""

import tempfile
from pathlib import Path

import timing
from workers import Worker

from facade_jax.progress import say

CASES = {
    "help": "pipeline.commands:help_text",
    "second_predict": "pipeline.commands:second_predict",
    "predict_200": "pipeline.folders:predict_200",
    "predict_2000": "pipeline.folders:predict_2000",
    "training": "pipeline.training:loop",
    "loader": "pipeline.training:loader",
}


def main(description: str | None = __doc__, cases: dict[str, str] = CASES) -> None:
    parser = timing.argument_parser(description, cases, rounds=3)
    parser.add_argument("--data", type=Path, metavar="ECP", help="to train on, instead of renders")
    args, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        for case in args.case:
            say(f"Timing {case}")
            with Worker() as worker:
                rows += worker.call(cases[case], Path(scratch), args)
    timing.report(rows, args.json)


if __name__ == "__main__":
    main()
