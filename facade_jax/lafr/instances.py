"""Instance acquisition: the connected regions of chosen classes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from facade_jax.lafr.runs import Runs

_MAX_PIXELS = 1 << 22


class Instances(NamedTuple):
    labels: np.ndarray
    """(instances,): the class of each."""
    boxes: np.ndarray
    """int (instances, 2, 2): x and y of the top left and the bottom right corner."""
    areas: np.ndarray
    runs: Runs
    """In reading order. Their owners are indices of instances."""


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


def find_instances(mask: Runs, wanted: Sequence[int]) -> Instances:
    """The 4-connected regions of each wanted class, by class and then in reading order.

    Specks, under 9 pixels or a hundred-thousandth of the mask, are never instances.
    """
    is_wanted = np.zeros(256, bool)
    is_wanted[list(wanted)] = True
    runs = mask.take(np.flatnonzero(is_wanted.take(mask.owners)))
    roots = _first_connected(runs)
    areas = np.bincount(roots, runs.right - runs.left, len(roots))
    kept = np.flatnonzero(areas >= max(9, (mask.y[-1] + 1) * mask.right[-1] // 100_000))
    kept = kept[np.argsort(runs.owners[kept], kind="stable")]
    labels, numbers = runs.owners[kept].astype(np.intp), np.full(len(roots), -1)
    numbers[kept] = np.arange(len(kept))
    runs = runs._replace(owners=numbers.take(roots))
    runs = runs.take(np.flatnonzero(runs.owners >= 0))
    return Instances(labels, _boxes(runs, len(kept)), areas[kept], runs)


def _first_connected(runs: Runs) -> np.ndarray:
    """For each run, the index of the first one of its region."""
    lower, upper = runs._replace(y=runs.y - 1).overlaps(runs)
    joined = runs.owners.take(lower) == runs.owners.take(upper)
    lower, upper, roots = lower[joined], upper[joined], np.arange(len(runs.y))
    while len(lower):
        np.minimum.at(roots, np.maximum(lower, upper), np.minimum(lower, upper))
        while ((shortened := roots.take(roots)) != roots).any():
            roots = shortened
        lower, upper = roots.take(lower), roots.take(upper)
        apart = lower != upper
        lower, upper = lower[apart], upper[apart]
    return roots


def _boxes(runs: Runs, count: int) -> np.ndarray:
    low, high = np.full((2, count), np.iinfo(np.intp).max), np.zeros((2, count), np.intp)
    for axis, (start, end) in enumerate([(runs.left, runs.right), (runs.y, runs.y + 1)]):
        np.minimum.at(low[axis], runs.owners, start)
        np.maximum.at(high[axis], runs.owners, end)
    return np.stack([low.T, high.T], axis=1)
