"""From planes of probabilities at the working size to labels at the photo's."""

import functools
from collections.abc import Iterable

import cv2
import numpy as np

from facade_jax.imaging.scaling import resize
from facade_jax.lafr.runs import Runs

_WORTH_CROSSING = 2
"""A photo that is less than so many times as wide as the planes is quicker enlarged whole."""


def most_probable(planes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The uint8 argmax of (classes, rows, columns) probabilities, resized to (height, width).

    A large photo costs little more than its labels: only the height of each class is enlarged, as
    bytes, and each row is then filled between the places where two classes cross.
    """
    if size[0] * size[1] <= planes[0].size:
        return _argmax(((index, resize(plane, size)) for index, plane in enumerate(planes)), size)
    small = [_as_bytes(plane) for plane in planes]
    best = functools.reduce(np.maximum, small)
    rows, columns = best.shape
    tall = (size[0], columns) if size[0] >= rows and size[1] >= _WORTH_CROSSING * columns else size
    winners = ((index, plane) for index, plane in enumerate(small) if (plane == best).any())
    labels = _argmax(((index, resize(plane, tall)) for index, plane in winners), tall)
    return labels if tall == size else _widened(labels, planes, size[1])


def likelier_than_not(plane: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """bool (height, width): where the resized probability is above a half."""
    if plane.max() <= 0.5:
        return np.zeros(size, bool)
    large = resize(_as_bytes(plane), size)
    return cv2.threshold(large, 127, 1, cv2.THRESH_BINARY, large)[1].view(bool)


def _as_bytes(plane: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(plane, alpha=255)


def _widened(labels: np.ndarray, planes: np.ndarray, width: int) -> np.ndarray:
    """`labels` have the photo's height and the planes' width. A class needs one of them to show."""
    (height, columns), runs = labels.shape, Runs.of_mask(labels)
    row = ((runs.y + 0.5) * planes.shape[1] / height - 0.5).clip(0, planes.shape[1] - 1)
    above, below, share = np.floor(row).astype(np.intp), np.ceil(row).astype(np.intp), row % 1

    def lead(x: np.ndarray) -> np.ndarray:
        """Of each run's class over that of the run before it."""
        upper, lower = (
            planes[runs.owners, y, x] - planes[np.roll(runs.owners, 1), y, x]
            for y in (above, below)
        )
        return upper + (lower - upper) * share

    behind, ahead = np.maximum(-lead(runs.left - 1), 1e-9), np.maximum(lead(runs.left), 1e-9)
    crossings = (runs.left - 0.5 + behind / (behind + ahead)) * width / columns
    starts = runs.y * width + np.rint(crossings).astype(np.intp) * (runs.left > 0)
    return runs.owners.repeat(np.diff(starts, append=height * width)).reshape(height, width)


def _argmax(planes: Iterable[tuple[int, np.ndarray]], size: tuple[int, int]) -> np.ndarray:
    """The indices must rise, so that a maximum does the work of a much slower masked write."""
    labels, best = np.zeros(size, np.uint8), None
    for index, plane in planes:
        best = plane.copy() if best is None else np.maximum(best, plane, out=best)
        leads = (plane == best).view(np.uint8)
        leads *= index
        np.maximum(labels, leads, out=labels)
    return labels
