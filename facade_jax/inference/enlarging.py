"""From planes of probabilities at the working size to labels at the photo's."""

from collections.abc import Iterable

import cv2
import numpy as np

from facade_jax.imaging.scaling import resize


def most_probable(planes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The uint8 argmax of (classes, rows, columns) probabilities, resized to (height, width).

    Classes are enlarged one by one, as bytes, so a large photo costs a few bytes a pixel.
    """
    if size[0] * size[1] <= planes[0].size:
        return _argmax(((index, resize(plane, size)) for index, plane in enumerate(planes)), size)
    best = planes.max(axis=0)
    winners = (index for index, plane in enumerate(planes) if (plane == best).any())
    return _argmax(((index, _as_bytes(planes[index], size)) for index in winners), size)


def likelier_than_not(plane: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """bool (height, width): where the resized probability is above a half."""
    return _as_bytes(plane, size) > 127 if plane.max() > 0.5 else np.zeros(size, bool)


def _as_bytes(plane: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return resize(cv2.convertScaleAbs(plane, alpha=255), size)


def _argmax(planes: Iterable[tuple[int, np.ndarray]], size: tuple[int, int]) -> np.ndarray:
    """The indices must rise, so that a maximum does the work of a much slower masked write."""
    labels, best = np.zeros(size, np.uint8), None
    for index, plane in planes:
        best = plane.copy() if best is None else np.maximum(best, plane, out=best)
        leads = (plane == best).view(np.uint8)
        leads *= index
        np.maximum(labels, leads, out=labels)
    return labels
