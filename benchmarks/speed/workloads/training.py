"""The training loop and its loader, on files in ECP's layout."""

import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import cv2
import numpy as np
from ml_collections import ConfigDict

from benchmarks.harness.timing import Row
from facade_jax import load_config
from facade_jax.data.classes import match_classes
from facade_jax.data.datasets import dataset_classes, open_dataset
from facade_jax.data.loader import Batch, Loader
from facade_jax.data.synthesis import CLASSES, render_facade
from facade_jax.imaging.masks.files import write_mask
from facade_jax.imaging.pictures import write_picture
from facade_jax.training.experiment import Experiment
from facade_jax.training.loop import train

RENDERED, RENDERED_SIZE = 32, (640, 400)
BLOCK, WARM_BLOCKS, TIMED_BLOCKS = 20, 4, 12
"""In steps. The warm blocks decode the photos, render the trees and compile the evaluation."""
VALIDATED_BLOCKS = 3
LOADER_BATCHES = 100


def loop(scratch: Path, args: Namespace) -> list[Row]:
    """The quickstart's network, whose steps are short enough for any stall to show."""

    def blocks(name: str, count: int, period: int, alternate: bool) -> np.ndarray:
        steps = BLOCK * (WARM_BLOCKS + count) + 1
        changes = {"steps": steps, "checkpoint_every": period, "evaluate_every": period}
        config = _config("quickstart", scratch, args, changes | {"data.validation": 4})
        return _step_ms(config, scratch / name, alternate).reshape(-1, BLOCK)[WARM_BLOCKS:]

    # Real and constant blocks take turns in one run, so that a busy spell slows both.
    means = blocks("alternating", TIMED_BLOCKS, 10**6, alternate=True).mean(axis=1)
    real, constant = (float(np.median(means[first::2])) for first in (0, 1))
    validated = blocks("validated", VALIDATED_BLOCKS, BLOCK, alternate=False)
    rate = {"% of the constant batch's rate": 100 * constant / real}
    longest = {"ms for the longest step": float(validated.max())}
    return [
        Row(case="training_constant_batch", ms=constant, peers={}),
        Row(case="training_real_batches", ms=real, peers={}, figures=rate),
        Row(case="training_with_validation", ms=float(validated.mean()), peers={}, figures=longest),
    ]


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


def _step_ms(config: ConfigDict, workdir: Path, alternate: bool) -> np.ndarray:
    """By the moments at which the loop asks for its batches. Odd blocks may repeat one batch."""
    asked, real_batches = [], Loader.batches

    def batches(self: Loader, start: int, stop: int) -> Iterator[Batch]:
        same, real = self.batch(0), real_batches(self, start, stop)
        for step in range(start, stop):
            is_constant = alternate and step // BLOCK % 2 and step // BLOCK > WARM_BLOCKS
            asked.append(time.perf_counter())
            yield same if is_constant else next(real)

    with mock.patch.object(Loader, "batches", batches):
        train(config, workdir)
    return 1000 * np.diff(asked)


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
