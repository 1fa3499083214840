"""What each pixel of a wall's frontal view counts as, kept so that it can be counted again.

A cell holds one of `facade.surfaces`, plus HIDDEN where something stands in front of it.
"""

import zlib
from typing import NamedTuple, Self

import numpy as np

from facade_jax.facade.layout import Areas, Box
from facade_jax.facade.surfaces import HIDDEN, SHOP, WINDOW, is_gross


class Cells(NamedTuple):
    width: int
    height: int
    deflated: bytes

    @classmethod
    def of(cls, surfaces: np.ndarray, hidden: np.ndarray) -> Self:
        cells = surfaces + hidden.view(np.uint8) * np.uint8(HIDDEN)
        return cls(cells.shape[1], len(cells), zlib.compress(cells.tobytes(), 4))

    def unpacked(self) -> tuple[np.ndarray, np.ndarray]:
        """The surfaces, and where they are hidden."""
        plain = zlib.decompressobj().decompress(self.deflated, self.width * self.height)
        cells = np.frombuffer(plain, np.uint8).reshape(self.height, self.width)
        return cells % HIDDEN, cells >= HIDDEN


def areas_of(surfaces: np.ndarray, hidden: np.ndarray) -> Areas:
    gross, windows = is_gross(surfaces), surfaces == WINDOW
    masks = gross, windows, surfaces == SHOP, gross & ~hidden, windows & ~hidden
    return Areas(*(int(np.count_nonzero(mask)) for mask in masks))


def share_of(box: Box, mask: np.ndarray) -> float:
    """Of the box's pixels in the view: those that the bool mask holds."""
    left, top, right, bottom = np.clip(box, 0, None).round().astype(int)
    inside = mask[top:bottom, left:right]
    return round(float(inside.mean()), 3) if inside.size else 0
