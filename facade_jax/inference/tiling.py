"""Covering an image with windows of one size, so that any image needs the same program."""

import itertools
from collections import deque
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

Network = Callable[[np.ndarray], Any]
"""From uint8 (batch, height, width, 3) to (batch, height, width, channels), maybe not yet ready."""


def window_starts(length: int, window: int, stride: int) -> list[int]:
    """Every `stride` pixels, with the last window flush with the edge."""
    return [*range(0, length - window, stride), length - window]


def tiled(
    network: Network, image: np.ndarray, window: tuple[int, int], stride: float, batch_size: int
) -> np.ndarray:
    """The network's output for the whole image. `stride` is a share of the window.

    Windows go to the network `batch_size` at a time, or singly: it meets two shapes at most.
    """
    height, width = image.shape[:2]
    spare_rows, spare_columns = max(0, window[0] - height), max(0, window[1] - width)
    top, left = spare_rows // 2, spare_columns // 2
    margins = top, spare_rows - top, left, spare_columns - left
    image = cv2.copyMakeBorder(image, *margins, cv2.BORDER_REFLECT_101)

    spans, weights = zip(
        *(_axis_windows(image.shape[axis], window[axis], stride) for axis in (0, 1)), strict=True
    )
    cells = list(itertools.product(*(range(len(axis)) for axis in spans)))
    total: Any = None
    running: deque[tuple[list[tuple[int, ...]], Any]] = deque()

    def collect() -> None:
        nonlocal total
        group, outputs = running.popleft()
        for (row, column), output in zip(group, np.asarray(outputs), strict=True):
            if total is None:
                total = np.zeros((*image.shape[:2], output.shape[-1]), np.float32)
            weight = np.outer(weights[0][row], weights[1][column])
            total[spans[0][row], spans[1][column]] += output * weight[..., None]

    while cells:
        size = batch_size if len(cells) >= batch_size else 1
        group, cells = cells[:size], cells[size:]
        crops = np.stack([image[spans[0][row], spans[1][column]] for row, column in group])
        running.append((group, network(crops)))
        # The device works on the next batch while the host adds up this one.
        if len(running) > 1:
            collect()
    collect()
    return total[top : top + height, left : left + width]


def _axis_windows(length: int, window: int, stride: float) -> tuple[list[slice], list[np.ndarray]]:
    """The windows along one axis, and weights for their pixels that add up to 1 everywhere.

    A window counts least at its edges, where it has the least context, so no seams show.
    """
    starts = window_starts(length, window, max(1, int(window * stride)))
    spans = [slice(start, start + window) for start in starts]
    tent = np.minimum(np.arange(1, window + 1), np.arange(window, 0, -1)).astype(np.float32)
    coverage = np.zeros(length, np.float32)
    for span in spans:
        coverage[span] += tent
    return spans, [tent / coverage[span] for span in spans]
