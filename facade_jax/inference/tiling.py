"""Covering an image with tiles of one size, so that any image needs the same program."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import cv2
import numpy as np

from facade_jax.imaging.scaling import STRIP
from facade_jax.profiling import stage


def tile_starts(length: int, tile: int, stride: int) -> list[int]:
    """Every `stride` pixels, with the last tile flush with the edge."""
    return [*range(0, length - tile, stride), length - tile]


def band_for(size: tuple[int, int], tile: tuple[int, int]) -> tuple[int, int]:
    """The tile, or for a thin strip the smallest equal share of it that spans the strip."""
    rows, columns = (
        whole // max(1, whole // side) if STRIP * side < max(size) else whole
        for side, whole in zip(size, tile, strict=True)
    )
    return rows, columns


def packed(
    network: Callable[[Iterable[np.ndarray]], Iterator[np.ndarray]],
    bands: Iterable[np.ndarray],
    band: tuple[int, int],
    tile: tuple[int, int],
) -> Iterator[np.ndarray]:
    """Each band's output, and then some spare ones. They share tiles, side by side."""
    axis = int(band[1] < tile[1])
    count = tile[axis] // band[axis]

    def filled(group: tuple[np.ndarray, ...]) -> np.ndarray:
        joined = np.concatenate(group, axis)
        below, beside = np.subtract(tile, joined.shape[:2]).tolist()
        return cv2.copyMakeBorder(joined, 0, below, 0, beside, cv2.BORDER_REFLECT_101)

    for output in network(map(filled, itertools.batched(bands, count))):
        yield from np.split(output, band[axis] * np.arange(1, count + 1), axis + 1)[:-1]


class Tiling:
    """The tiles over an image of `size`. `stride` is a share of the tile."""

    def __init__(self, size: tuple[int, int], tile: tuple[int, int], stride: float) -> None:
        self.size = size
        self._rows, self._columns = (_Axis(size[axis], tile[axis], stride) for axis in (0, 1))

    def cut(self, image: np.ndarray) -> Iterator[np.ndarray]:
        """An image that is smaller than a tile is mirrored out to its size."""
        margins = *self._rows.margins, *self._columns.margins
        image = cv2.copyMakeBorder(image, *margins, cv2.BORDER_REFLECT_101)
        for rows, columns in itertools.product(self._rows.spans, self._columns.spans):
            yield image[rows, columns]

    def blend(self, outputs: Iterator[np.ndarray]) -> np.ndarray:
        """float32 (channels, *size), from the next (channels, *tile) output for each tile."""
        total: Any = None
        cells = itertools.product(self._rows.shares, self._columns.shares)
        for (rows, row_weights), (columns, column_weights) in cells:
            output = next(outputs)[:, self._rows.unpadded, self._columns.unpadded]
            with stage("blend"):
                if total is None:
                    total = np.zeros((len(output), *self.size), np.float32)
                weights = np.outer(row_weights, column_weights)
                # A plane at a time stays in the processor's cache.
                for sums, plane in zip(total[:, rows, columns], output, strict=True):
                    cv2.accumulateProduct(plane.astype(np.float32), weights, sums)
        return total


class _Axis:
    """The tiles along one axis, and weights for their pixels that add up to 1 everywhere.

    A tile counts least at its edges, where it has the least context, so no seams show.
    """

    def __init__(self, length: int, tile: int, stride: float) -> None:
        spare = max(0, tile - length)
        self.margins = spare // 2, spare - spare // 2
        self.unpadded = slice(self.margins[0], tile - self.margins[1])
        starts = tile_starts(length + spare, tile, max(1, int(tile * stride)))
        self.spans = [slice(start, start + tile) for start in starts]

        rising = np.arange(1, tile + 1, dtype=np.float32)
        tent = np.minimum(rising, rising[::-1])[self.unpadded]
        coverage = np.zeros(length, np.float32)
        for span in self.spans:
            coverage[span] += tent
        self.shares = [(span, tent / coverage[span]) for span in self.spans]
