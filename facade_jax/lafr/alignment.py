"""Elements of one row share their top and bottom lines, and those of one column their flanks."""

import numpy as np

from facade_jax.lafr.lines import overlapping_pairs
from facade_jax.lafr.quads import ALONG, OPPOSITE, OUTWARD, Quads

_REACH = 6.0
"""How far a row or a column is followed, in lengths of the element's longer side."""
_WEIGHT = 0.6
"""The weight of a side that is exactly in line, against 1 for the element's own."""


def align(quads: Quads, labels: np.ndarray, doubt: np.ndarray) -> Quads:
    """Moves each side to the mean of the sides in line with it, within the mask's doubt."""
    centres = quads.centres[:, None]
    own, other = overlapping_pairs(centres, centres, _REACH * quads.depths().max(axis=1))
    peers = (own != other) & (labels[own] == labels[other])
    own, other = own[peers], other[peers]

    run = (quads.centres[other] - quads.centres[own])[:, ALONG]
    slope = (quads.slopes[own] + quads.slopes[other]) / 2
    gaps = quads.positions[other] - slope * run - quads.positions[own]
    misfit = (gaps / doubt[own]) ** 2
    # An element whose opposite side is also in line is more surely of the same row or column.
    misfit += 0.25 * misfit[:, OPPOSITE]
    weights = _WEIGHT * np.exp(-0.5 * misfit)
    sides = (4 * own[:, None] + np.arange(4)).ravel()
    total = 1 + np.bincount(sides, weights.ravel(), doubt.size)
    shifts = np.bincount(sides, (weights * gaps).ravel(), doubt.size) / total
    return quads.moved_out(shifts.reshape(-1, 4) * OUTWARD)
