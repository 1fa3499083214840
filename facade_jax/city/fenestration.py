"""The openings among a joined wall's cells, and the storeys that they make."""

from collections.abc import Sequence

import cv2
import numpy as np

from facade_jax.city.district import Opening
from facade_jax.city.overlaying import CELLS_A_METRE
from facade_jax.city.sightings import DOOR
from facade_jax.facade.scale import USUAL_STOREY
from facade_jax.facade.storeys import count_storeys
from facade_jax.facade.structure import grouped
from facade_jax.facade.surfaces import SHOP, WINDOW

SPECK = 0.15
"""In square metres."""


def openings_in(surfaces: np.ndarray) -> tuple[Opening, ...]:
    found = []
    for kind, surface in (("window", WINDOW), ("door", DOOR), ("shop", SHOP)):
        mask = cv2.morphologyEx(
            (surfaces == surface).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3))
        )
        _, regions, boxes, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
        for number, (left, top, width, height, area) in enumerate(boxes.tolist()):
            if number and area >= SPECK * CELLS_A_METRE**2:
                own = regions[top : top + height, left : left + width] == number
                (first, last), (high, low) = (_bulk(own.sum(axis=axis)) for axis in (0, 1))
                above = len(surfaces) - top
                sides = np.divide(
                    (left + first, above - low, left + last, above - high), CELLS_A_METRE
                )
                found.append(Opening(kind, *sides.tolist()))
    return tuple(sorted(found))


def _bulk(counts: np.ndarray) -> tuple[int, int]:
    """Where a shape starts and ends along one axis, without its fringes."""
    full = np.flatnonzero(counts >= counts.max() / 2)
    return int(full[0]), int(full[-1]) + 1


def storeys_of(openings: Sequence[Opening], height: float) -> int | None:
    """None for a wall with no window."""
    windows, doors = (
        np.reshape([(x.bottom, x.top) for x in openings if x.kind in kinds], (-1, 2))
        for kinds in (["window"], ["door", "shop"])
    )
    rows = np.reshape(grouped(windows)[1], (-1, 2))
    return count_storeys(rows, doors, height, USUAL_STOREY) if len(rows) else None
