"""The training loop and its loader, on files in ECP's layout."""

import itertools
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import cv2
from ml_collections import ConfigDict
from timing import Row

from facade_jax import load_config
from facade_jax.data.classes import match_classes
from facade_jax.data.datasets import dataset_classes, open_dataset
from facade_jax.data.loader import Batch, Loader
from facade_jax.data.masks import write_mask
from facade_jax.data.pictures import write_picture
from facade_jax.data.synthesis import CLASSES, render_facade
from facade_jax.training.experiment import Experiment
from facade_jax.training.loop import train

RENDERED, RENDERED_SIZE = 32, (640, 400)
PERIOD, WARM_STEPS, TIMED_STEPS = 25, 30, 50
"""The first evaluation, which compiles, falls among the warm steps, and two among the timed."""
LAST_STEPS = 5
"""Untimed, so that neither end of the timing depends on how far the loop reads ahead."""
LOADER_BATCHES = 100


def loop(scratch: Path, args: Namespace) -> list[Row]:
    """The quickstart's network, whose steps are short enough for any stall to show."""
    steps = WARM_STEPS + TIMED_STEPS + LAST_STEPS
    plain = {"steps": steps, "checkpoint_every": steps, "evaluate_every": steps}
    reviewed = plain | {"checkpoint_every": PERIOD, "evaluate_every": PERIOD, "data.validation": 4}

    def step_ms(name: str, changes: dict[str, Any], constant: bool = False) -> float:
        return _step_ms(_config("quickstart", scratch, args, changes), scratch / name, constant)

    constant = step_ms("constant", plain, constant=True)
    real, stalled = step_ms("real", plain), step_ms("reviewed", reviewed)
    rows = [Row(case="training_constant_batch", ms=constant, peers={})]
    for case, ms in ("training_real_batches", real), ("training_with_reviews", stalled):
        figures = {"% of the constant batch's rate": 100 * constant / ms}
        rows.append(Row(case=case, ms=ms, peers={}, figures=figures))
    figures["ms for a checkpoint and an evaluation of 4 photos"] = (stalled - real) * PERIOD
    return rows


def loader(scratch: Path, args: Namespace) -> list[Row]:
    """The RPCNet paper's 512 px crops on one thread, once an epoch has decoded the photos."""
    cv2.setNumThreads(1)
    source = Experiment(_config("rpcnet_ecp", scratch, args, {"pretrained": ""})).loader
    first = -(-len(source.dataset) // source.batch_size)
    for step in range(first):
        source.batch(step)
    start = time.perf_counter()
    for step in range(first, first + LOADER_BATCHES):
        source.batch(step)
    seconds = (time.perf_counter() - start) / (LOADER_BATCHES * source.batch_size)
    figures = {"crops a second on one core": 1 / seconds}
    return [Row(case="loader_512", ms=1000 * seconds, peers={}, figures=figures)]


def _step_ms(config: ConfigDict, workdir: Path, constant: bool) -> float:
    """By the moments at which the loop asks for its batches."""
    asked, real_batches = [], Loader.batches

    def batches(self: Loader, start: int, stop: int) -> Iterator[Batch]:
        same = itertools.repeat(self.batch(0), stop - start)
        for batch in same if constant else real_batches(self, start, stop):
            asked.append(time.perf_counter())
            yield batch

    with mock.patch.object(Loader, "batches", batches):
        train(config, workdir)
    return 1000 * (asked[WARM_STEPS + TIMED_STEPS] - asked[WARM_STEPS]) / TIMED_STEPS


def _config(name: str, scratch: Path, args: Namespace, changes: dict[str, Any]) -> ConfigDict:
    root = args.data or _rendered_files(scratch / "rendered")
    data = {"dataset": "ecp", "root": str(root), "split_file": "", "split": "1"}
    # One test photo, so that the run ends quickly.
    data |= {"folds": len(open_dataset("ecp", root)), "occluder_probability": 0.5}
    return load_config(name, {f"data.{key}": value for key, value in data.items()} | changes)


def _rendered_files(folder: Path) -> Path:
    classes = dataset_classes("ecp")
    for seed in range(0 if folder.exists() else RENDERED):
        photo, labels, _ = render_facade(seed, RENDERED_SIZE)
        write_picture(folder / "images" / f"{seed}.jpg", photo)
        write_mask(
            folder / "masks" / f"{seed}.png", match_classes(CLASSES, classes)[labels], classes
        )
    return folder
