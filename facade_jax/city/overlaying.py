"""Laying a wall's sightings over each other, although each one's pose is a little off."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from facade_jax.city.choice import clarity
from facade_jax.city.frontal import BELOW, MARGIN
from facade_jax.city.sightings import HIDDEN, Sighting, is_built
from facade_jax.facade.surfaces import OUTSIDE, WINDOW

CELLS_A_METRE, COARSE = 20, 2
MOST_SHIFT = 2.0
"""In metres. Beyond it, one window would be taken for the next."""
STRETCHES = np.linspace(0.88, 1.12, 9)
USUAL_SHIFT, USUAL_STRETCH = 2.5, 0.2
DOUBTED = 0.3
"""The weight of a view for each doubt about its camera."""
LEAST_LIKENESS = 0.15


class Sheet(NamedTuple):
    """A grid on a wall's plane, with a margin at either end."""

    length: float
    top: float
    """Above the cameras."""

    @property
    def size(self) -> tuple[int, int]:
        height, width = self.top + BELOW, self.length + 2 * MARGIN
        return math.ceil(height * CELLS_A_METRE), math.ceil(width * CELLS_A_METRE)

    def row(self, rise: float) -> int:
        return round((self.top - rise) * CELLS_A_METRE)

    @property
    def on_wall(self) -> slice:
        return slice(
            first := round(MARGIN * CELLS_A_METRE), first + round(self.length * CELLS_A_METRE)
        )


class Layer(NamedTuple):
    cells: np.ndarray
    weights: np.ndarray
    """For each column."""
    place: tuple[float, float, float]
    """Its picture's left, from the wall's left end, its top, and its pixels' size; in metres."""


class _Move(NamedTuple):
    """A stretch about the camera's foot on the wall's middle, and then a shift in metres."""

    stretch: float = 1
    right: float = 0
    up: float = 0


def overlaid(sightings: Sequence[Sighting], sheet: Sheet) -> tuple[list[Layer], bool]:
    """Each one on the sheet, and whether all that overlap look alike."""
    first = [_layer(x, sheet, _Move()) for x in sightings]
    trust = np.array([(x.weights * (x.cells < OUTSIDE)).sum() for x in first]) + 1e-9
    order, moves, agree = np.argsort(-trust).tolist(), [_Move()] * len(first), True
    pattern = _pattern(first[order[0]])
    for at in order[1:]:
        moves[at], is_alike = _best_move(sightings[at], sheet, pattern)
        pattern += _pattern(_layer(sightings[at], sheet, moves[at]))
        agree &= is_alike
    # No one pose is right, so the wall goes where most of them put it.
    stretch, right, up = (_middle(np.array(x), trust) for x in zip(*moves, strict=True))
    moves = [_Move(*np.subtract(x, (0, right, up)) / stretch) for x in moves]
    return [_layer(x, sheet, move) for x, move in zip(sightings, moves, strict=True)], agree


def _middle(values: np.ndarray, weights: np.ndarray) -> float:
    """A weighted median that lies between its neighbours."""
    order = np.argsort(values)
    ranks = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.interp(weights.sum() / 2, ranks, values[order]))


def _layer(sighting: Sighting, sheet: Sheet, move: _Move, coarse: int = 1) -> Layer:
    (height, width), extent = sheet.size, sighting.extent
    x, y = ((np.arange(side // coarse) + 0.5) * coarse / CELLS_A_METRE for side in (width, height))
    alongs = (x - MARGIN - sheet.length / 2 - move.right) / move.stretch + sheet.length / 2
    rises = (sheet.top - y - move.up) / move.stretch
    cells = cv2.copyMakeBorder(sighting.cells, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(OUTSIDE,))
    for axis, metres in enumerate((extent.top - rises, alongs - extent.left)):
        cells = cells.take(np.floor(metres * extent.scale).astype(int) + 1, axis, mode="clip")
    weights = clarity(alongs - extent.along, extent.out)
    left = (extent.left - sheet.length / 2) * move.stretch + sheet.length / 2 + move.right
    place = left, sheet.top - extent.top * move.stretch - move.up, move.stretch / extent.scale
    return Layer(cells, (weights * DOUBTED ** len(sighting.doubts)).astype(np.float32), place)


def _pattern(layer: Layer, coarse: int = COARSE) -> np.ndarray:
    """Windows stand out from their wall, and the sky from both. What is not seen is 0."""
    cells = layer.cells[coarse // 2 :: coarse, coarse // 2 :: coarse]
    is_seen = (cells < HIDDEN) & (cells != OUTSIDE)
    is_wall, is_window = is_built(cells), cells == WINDOW
    windows = (is_window - is_window.sum() / max(1, is_wall.sum())) * is_wall
    return np.dstack([windows, 0.15 * (is_seen & ~is_wall) - 0.03 * is_wall]).astype(np.float32)


def _best_move(sighting: Sighting, sheet: Sheet, pattern: np.ndarray) -> tuple[_Move, bool]:
    step = COARSE / CELLS_A_METRE
    reach = round(MOST_SHIFT / step)
    padded = np.pad(pattern, ((reach, reach), (reach, reach), (0, 0)))
    shifts = np.arange(-reach, reach + 1) * step
    prior = np.exp(-0.5 * (shifts**2 + shifts[:, None] ** 2) / USUAL_SHIFT**2)
    best, move, chosen = 0.0, _Move(), None
    for stretch in STRETCHES:
        own = _pattern(_layer(sighting, sheet, _Move(stretch), COARSE), 1)
        weight = math.exp(-0.5 * ((stretch - 1) / USUAL_STRETCH) ** 2) / stretch
        scores: np.ndarray = cv2.matchTemplate(padded, own, cv2.TM_CCORR) * prior * weight
        if scores.max() > best:
            row, column = np.unravel_index(scores.argmax(), scores.shape)
            best, move = float(scores.max()), _Move(stretch, shifts[column], -shifts[row])
            chosen = own[..., 0], padded[row : row + len(own), column : column + own.shape[1], 0]
    if chosen is None or (shared := (chosen[0] != 0) & (chosen[1] != 0)).sum() * step**2 < 10:
        return _Move(), True
    ours, theirs = (x[shared] for x in chosen)
    return move, bool(
        ours @ theirs >= LEAST_LIKENESS * math.sqrt((ours @ ours) * (theirs @ theirs))
    )
