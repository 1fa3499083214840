"""Instance acquisition: the connected regions of chosen classes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

MAX_PIXELS = 1 << 22
"""Larger masks are analysed on a grid of every second, third... pixel."""


class Instances(NamedTuple):
    ids: np.ndarray
    """int32 (height, width): 1 + the index of each pixel's instance, or 0."""
    labels: np.ndarray
    """(instances,): the class of each."""
    boxes: np.ndarray
    """int (instances, 2, 2): x and y of the top left and the bottom right corner."""
    areas: np.ndarray

    def region(self, index: int) -> np.ndarray:
        """The instance as a bool mask of its box."""
        (left, top), (right, bottom) = self.boxes[index].tolist()
        return self.ids[top:bottom, left:right] == index + 1


def stride_for(shape: Sequence[int], max_pixels: int = MAX_PIXELS) -> int:
    """The smallest whole factor that shrinks an image to `max_pixels`."""
    return math.ceil(math.sqrt(shape[0] * shape[1] / max_pixels))


def on_grid(image: np.ndarray, stride: int) -> np.ndarray:
    """The middle pixel of each `stride` by `stride` block."""
    if stride == 1:
        return image
    rows, columns = (
        np.minimum(np.arange(0, side, stride) + stride // 2, side - 1) for side in image.shape
    )
    return image[rows][:, columns]


def find_instances(
    labels: np.ndarray, wanted: Sequence[int], opening: int = 1, min_area: int = 0
) -> Instances:
    """The 4-connected regions of each wanted class, after an opening by a square of that side.

    Specks, under 9 pixels or a hundred-thousandth of the mask, are never instances.
    """
    min_area = max(min_area, 9, labels.size // 100_000)
    ids = np.zeros(labels.shape, np.int32)
    found = [np.zeros((0, 6), np.intp)]
    for label in wanted:
        mask = (labels == label).view(np.uint8)
        if opening > 1:
            mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((opening, opening), np.uint8))
        left, top, width, height = cv2.boundingRect(mask)
        if not width:
            continue
        crop = np.s_[top : top + height, left : left + width]
        _, regions, stats, _ = cv2.connectedComponentsWithStats(mask[crop], connectivity=4)
        kept = stats[:, cv2.CC_STAT_AREA] >= min_area
        kept[0] = False
        renumbered = np.where(kept, sum(map(len, found)) + kept.cumsum(), 0).astype(np.int32)
        ids[crop] += renumbered.take(regions)
        stats[:, :2] += (left, top)
        found.append(np.column_stack([stats[kept], np.full(kept.sum(), label)]))
    table = np.concatenate(found)
    boxes = np.stack([table[:, :2], table[:, :2] + table[:, 2:4]], axis=1)
    return Instances(ids, labels=table[:, 5], boxes=boxes, areas=table[:, 4])
