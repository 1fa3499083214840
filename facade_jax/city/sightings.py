"""What one parsed view shows of one wall."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Self

import cv2
import numpy as np

from facade_jax.city.frontal import Extent, WallView
from facade_jax.facade.surfaces import (
    HIDDEN,
    OUTSIDE,
    give_shops_their_glass,
    is_gross,
    surface_table,
)
from facade_jax.imaging.projections import Sphere
from facade_jax.inference.parse import Parse
from facade_jax.vocabulary import DOORS, IN_WALL, OCCLUDERS, STREET_FURNITURE, classes_among

DOOR = OUTSIDE + 1
"""A cell holds one of `facade.surfaces` or DOOR, plus HIDDEN if that is only the parser's guess."""
PANORAMA_EYE, PHOTO_EYE = 2.3, 1.6
"""A camera's usual height in metres, for a wall whose foot does not show."""


@dataclasses.dataclass(frozen=True, eq=False)
class Sighting:
    cells: np.ndarray
    """uint8, for each pixel of the view."""
    extent: Extent
    eye: float
    doubts: tuple[str, ...]
    """The flags of its camera."""

    @classmethod
    def of(cls, view: WallView, parse: Parse, doubts: tuple[str, ...]) -> Self:
        cells = cv2.LUT(parse.labels, _cell_table(parse.classes))
        give_shops_their_glass(cells)
        cells[parse.occlusion] |= HIDDEN
        cells[~(view.resampling.is_shown & view.is_clear)] = OUTSIDE
        eye = PANORAMA_EYE if isinstance(view.resampling.projection, Sphere) else PHOTO_EYE
        return cls(cells, view.extent, eye, doubts)

    def reaches_top(self) -> bool:
        """Whether the wall goes on above the view."""
        highest = self.cells[: 1 + len(self.cells) // 30]
        highest = highest[(highest != OUTSIDE) & (highest < HIDDEN)]
        return bool(highest.size and is_built(highest).mean() > 0.5)


def is_built(surfaces: np.ndarray) -> np.ndarray:
    """Part of the gross wall."""
    return is_gross(surfaces) | (surfaces == DOOR)


@functools.cache
def _cell_table(classes: Sequence[str]) -> np.ndarray:
    table = surface_table(classes).copy()
    table[classes_among(DOORS, classes)] = DOOR
    table[classes_among((OCCLUDERS | STREET_FURNITURE) - IN_WALL, classes)] = OUTSIDE | HIDDEN
    return table
