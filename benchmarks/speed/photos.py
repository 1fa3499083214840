"""A parser from files to files, beside SegFormer-B2 and B0, in milliseconds a photo.

folder       `predict` on all the photos, and `survey` on the same
calls        A `Pipeline` on one photo after the other, each saved
phone_photo  `predict` on one JPEG of 12 megapixels
new_process  The command on one photo: later, and the first time ever
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import command, machine, tables, timing
from benchmarks.harness.workers import Worker, peak_megabytes
from facade_jax.data.synthesis import render_facade
from facade_jax.imaging.image_files import find_photos, read_photo
from facade_jax.imaging.pictures import write_picture
from facade_jax.imaging.scaling import resize
from facade_jax.progress import say

CASES = ("folder", "calls", "phone_photo", "new_process")
PEERS = tuple(f"{size}_{runtime}" for runtime in ("openvino", "torch") for size in ("b2", "b0"))
RENDERED, PHONE_PIXELS, GRAIN = 12, 12e6, 3

_work: Callable[[Sequence[Path], Path], object]
"""Of the side that this process runs."""


def load_ours(case: str, side: str, args: argparse.Namespace) -> bool:
    """Returns whether it computes in bfloat16."""
    import facade_jax

    global _work
    pipeline = facade_jax.load(args.model, precision=args.precision)

    def call_on_each(files: Sequence[Path], out: Path) -> None:
        for number, file in enumerate(files):
            pipeline(file).save(out, str(number))

    job = facade_jax.survey if side == "survey" else facade_jax.predict
    _work = call_on_each if case == "calls" else partial(job, model=pipeline)
    return np.dtype(pipeline.parser.mode.dtype).itemsize == 2


def load_peer(*arguments: Any) -> None:
    from benchmarks.peers import segformer

    global _work
    _work = segformer.predictor(*arguments)


def time_work(files: Sequence[Path]) -> float:
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        outcome = _work(files, Path(out))
        seconds = time.perf_counter() - start
    if failed := getattr(outcome, "failed", None):
        raise RuntimeError(f"{len(failed)} photos failed")
    return 1000 * seconds / len(files)


def side_by_side(
    case: str, files: list[Path], scratch: Path, args: argparse.Namespace
) -> timing.Row:
    own = ["ours", "survey"] if case == "folder" else ["ours"]
    with ExitStack() as stack:
        workers = {side: stack.enter_context(Worker()) for side in [*own, *args.peers]}
        for side in own:
            workers[side].call("facade_jax.cli.process:take_over")
            workers[side].call("logging:disable")
            is_half = workers[side].call(f"{__spec__.name}:load_ours", case, side, args)
        at_once = machine.THREADS if case == "folder" else 1
        for side in args.peers:
            settings = *side.split("_"), scratch, is_half, at_once
            workers[side].call(f"{__spec__.name}:load_peer", *settings)
        timers = {x: partial(workers[x].call, f"{__spec__.name}:time_work", files) for x in workers}
        times = timing.alternate(timers, 1 + args.rounds)
        peak = workers["ours"].call(f"{peak_megabytes.__module__}:peak_megabytes")
    medians = {side: statistics.median(values[1:]) for side, values in times.items()}
    ms = medians.pop("ours")
    figures = {"photos a second": 1000 / ms, "MB at the peak": peak}
    if "survey" in medians:
        figures["times as long for `survey`"] = medians.pop("survey") / ms
    return timing.Row(case=case, ms=ms, peers=medians, figures=figures)


def new_process(photo: Path, scratch: Path, args: argparse.Namespace) -> timing.Row:
    """Any download is done by now, and the first time starts with no compiled program."""
    line = [sys.executable, "-m", "facade_jax", "predict", photo, "--precision", args.precision]
    line += ["--model", args.model] if args.model else []
    caches = {
        "JAX_COMPILATION_CACHE_DIR": str(scratch / "programs"),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0.2",
    }

    def run(number: int) -> float:
        start, out = time.perf_counter(), ["--out", scratch / f"process_{number}"]
        subprocess.run([*line, *out], env=os.environ | caches, capture_output=True, check=True)
        return 1000 * (time.perf_counter() - start)

    first, *later = map(run, range(1 + args.rounds))
    figures = {"ms the first time ever": first}
    return timing.Row(case="new_process", ms=statistics.median(later), peers={}, figures=figures)


def rendered_photos(folder: Path) -> list[Path]:
    files = [folder / f"{seed}.jpg" for seed in range(RENDERED)]
    for seed, file in enumerate(files):
        write_picture(file, render_facade(seed, (768, 512) if seed % 3 else (512, 768)).photo)
    return files


def as_from_a_phone(file: Path, out: Path) -> Path:
    """Enlarged, and with the grain that makes a real photo slow to decode."""
    photo = read_photo(file)
    size = np.multiply(photo.shape[:2], (3 * PHONE_PIXELS / photo.size) ** 0.5).astype(int)
    grain = GRAIN * np.random.default_rng(0).standard_normal((*size, 1), np.float32)
    write_picture(out, (resize(photo, tuple(size.tolist())) + grain).clip(0, 255).astype(np.uint8))
    return out


def main() -> None:
    parser = command.timing_parser(__doc__, CASES, rounds=3)
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="real photos, instead of rendered ones")
    add("--model", type=Path, metavar="DIR", help="instead of the default model")
    add("--peers", nargs="*", choices=PEERS, default=PEERS)
    command.add_precision(parser)
    args, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        files = list(find_photos([args.data])) if args.data else rendered_photos(scratch / "photos")
        with Worker() as worker:
            for size in {side.partition("_")[0] for side in args.peers}:
                worker.call("benchmarks.peers.segformer:write", size, scratch)
        for case in args.case:
            say(f"Timing {case}")
            if case == "new_process":
                rows.append(new_process(files[0], scratch, args))
            else:
                is_phone = case == "phone_photo"
                own = [as_from_a_phone(files[0], scratch / "phone.jpg")] if is_phone else files
                rows.append(side_by_side(case, own, scratch, args))
    tables.report(rows, args.json)


if __name__ == "__main__":
    command.run(main)
