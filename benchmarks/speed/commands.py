"""Our own whole commands, on rendered photos.

pipelines      Starting up, predicting folders, training and loading crops, on random weights.
default_model  `predict` and `survey` with the default model.
applications   What `inpaint` and `reconstruct` take beyond the parse.
"""

import tempfile
from pathlib import Path

from benchmarks.harness import command, tables
from benchmarks.harness.workers import Worker
from facade_jax.progress import say

PARTS = {
    "pipelines": {
        "help": "start_up:help_text",
        "second_predict": "start_up:second_predict",
        "predict_200": "folders:predict_200",
        "predict_2000": "folders:predict_2000",
        "training": "training:loop",
        "loader": "training:loader",
    },
    "default_model": {
        "predict_12_megapixels": "default_model:predict_12_megapixels",
        "survey_200": "default_model:survey_200",
    },
    "applications": {
        "inpaint": "applications:inpaint",
        "reconstruct": "applications:reconstruct",
    },
}
"""Each case's function in `workloads`, which runs in a process of its own."""
CASES = {name: function for part in PARTS.values() for name, function in part.items()}


def main() -> None:
    parser = command.timing_parser(__doc__, CASES, rounds=3, parts=PARTS)
    parser.add_argument("--data", type=Path, metavar="ECP", help="to train on, instead of renders")
    args, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        for case in args.case:
            say(f"Timing {case}")
            with Worker() as worker:
                worker.call("facade_jax.cli.process:take_over")
                function = f"benchmarks.speed.workloads.{CASES[case]}"
                rows += worker.call(function, Path(scratch), args)
    tables.report(rows, args.json)


if __name__ == "__main__":
    command.run(main)
