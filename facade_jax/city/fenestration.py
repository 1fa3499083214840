"""The openings among a joined wall's cells, and the storeys that they make."""

from collections.abc import Sequence

import cv2
import numpy as np

from facade_jax.city.district import Opening
from facade_jax.city.overlaying import CELLS_A_METRE
from facade_jax.city.sightings import DOOR
from facade_jax.facade.structure import grouped
from facade_jax.facade.surfaces import SHOP, WINDOW

SPECK = 0.15
"""In square metres."""
USUAL_STOREY, STOREYS, USUAL_MIDDLE = 3.2, (2.4, 5.5), 1.7
"""In metres: a storey, its range, and a window's middle above its floor."""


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
    """The rows of windows, and the levels without any for which there is room."""
    spans = np.reshape([(x.bottom, x.top) for x in openings if x.kind == "window"], (-1, 2))
    middles = np.reshape(grouped(spans)[1], (-1, 2)).mean(axis=1)
    if not len(middles := middles[middles > 1]):  # Lower ones light a cellar.
        return None
    gaps = np.diff(middles)
    usual = gaps[(gaps >= STOREYS[0]) & (gaps <= STOREYS[1])]
    pitch = float(np.median(usual)) if len(usual) else USUAL_STOREY
    below, above = (middles[0] - USUAL_MIDDLE) / pitch, (height - middles[-1]) / pitch
    return (
        1 + round((middles[-1] - middles[0]) / pitch) + int(below + 0.35) + int(max(0, above - 0.4))
    )
