"""Instance acquisition: the connected regions of chosen classes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from facade_jax.vocabulary import IGNORE

_MAX_PIXELS = 1 << 22
"""Larger masks are analysed on a grid of every second, third... pixel."""


class Runs(NamedTuple):
    """Stretches of one row that belong to one instance."""

    instances: np.ndarray
    x: np.ndarray
    y: np.ndarray
    lengths: np.ndarray


class Instances(NamedTuple):
    ids: np.ndarray
    """int32 (height, width): 1 + the index of each pixel's instance, or 0."""
    labels: np.ndarray
    """(instances,): the class of each."""
    boxes: np.ndarray
    """int (instances, 2, 2): x and y of the top left and the bottom right corner."""
    areas: np.ndarray
    runs: Runs

    def region(self, index: int) -> np.ndarray:
        """The instance as a bool mask of its box."""
        (left, top), (right, bottom) = self.boxes[index].tolist()
        return self.ids[top:bottom, left:right] == index + 1


def stride_for(shape: Sequence[int], max_pixels: int = _MAX_PIXELS) -> int:
    """The smallest whole factor that shrinks an image to `max_pixels`."""
    return math.ceil(math.sqrt(shape[0] * shape[1] / max_pixels))


def on_grid(image: np.ndarray, stride: int) -> np.ndarray:
    """The middle pixel of each `stride` by `stride` block."""
    if stride == 1:
        return image
    rows, columns = (
        np.minimum(np.arange(0, side, stride) + stride // 2, side - 1) for side in image.shape[:2]
    )
    return image[rows][:, columns]


def find_instances(labels: np.ndarray, wanted: Sequence[int], opening: int = 1) -> Instances:
    """The 4-connected regions of each wanted class, after an opening by a square of that side.

    Specks, under 9 pixels or a hundred-thousandth of the mask, are never instances.
    """
    if opening > 1:
        labels = _opened(labels, wanted, opening)
    # Measuring runs of equal labels is several times faster than OpenCV's own statistics.
    begins = np.ones(labels.shape, bool)
    np.not_equal(labels[:, 1:], labels[:, :-1], out=begins[:, 1:])
    starts = np.flatnonzero(begins)
    lengths, run_labels = np.diff(starts, append=labels.size), labels.take(starts)

    run_ids = np.zeros(len(starts), np.int32)
    instance_labels: list[int] = []
    for label in wanted:
        own = np.flatnonzero(run_labels == label)
        if not len(own):
            continue
        _, regions = cv2.connectedComponents((labels == label).view(np.uint8), connectivity=4)
        region_of_run = regions.take(starts[own])
        kept = np.bincount(region_of_run, lengths[own]) >= max(9, labels.size // 100_000)
        run_ids[own] = np.where(kept, len(instance_labels) + kept.cumsum(), 0)[region_of_run]
        instance_labels += [label] * int(kept.sum())

    inside = run_ids > 0
    y, x = np.divmod(starts[inside], labels.shape[1])
    runs = Runs(run_ids[inside] - 1, x, y, lengths[inside])
    count = len(instance_labels)
    return Instances(
        ids=run_ids.repeat(lengths).reshape(labels.shape),
        labels=np.array(instance_labels, np.intp),
        boxes=_boxes(runs, count),
        areas=np.bincount(runs.instances, runs.lengths, count),
        runs=runs,
    )


def _opened(labels: np.ndarray, wanted: Sequence[int], side: int) -> np.ndarray:
    opened, square = np.full_like(labels, IGNORE), np.ones((side, side), np.uint8)
    for label in wanted:
        mask = cv2.morphologyEx((labels == label).view(np.uint8), cv2.MORPH_OPEN, square)
        opened[mask > 0] = label
    return opened


def _boxes(runs: Runs, count: int) -> np.ndarray:
    boxes = np.zeros((count, 2, 2), np.intp)
    boxes[:, 0] = np.iinfo(np.intp).max
    for axis, (start, extent) in enumerate([(runs.x, runs.lengths), (runs.y, 1)]):
        np.minimum.at(boxes[:, 0, axis], runs.instances, start)
        np.maximum.at(boxes[:, 1, axis], runs.instances, start + extent)
    return boxes
