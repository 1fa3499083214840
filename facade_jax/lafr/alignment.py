"""Elements of one row share their top and bottom lines, and those of one column their flanks."""

import numpy as np

from facade_jax.lafr.lines import overlapping_pairs
from facade_jax.lafr.quads import ALONG, OPPOSITE, Quads

_REACH = 6.0
"""How far a row or a column is followed, in lengths of the element's longer side."""
_SPREAD = 1.5
_WEIGHT = 1.0


def align(quads: Quads, labels: np.ndarray, doubt: np.ndarray) -> Quads:
    """Moves each side to the mean of the sides in line with it, within the mask's doubt."""
    depths = quads.depths()
    reach = _REACH * depths.max(axis=1)[:, None, None] * [[-1], [1]]
    centres = quads.centres[:, None]
    own, other = overlapping_pairs(centres + reach, centres)
    peers = (own != other) & (labels[own] == labels[other])
    own, other = own[peers], other[peers]

    run = (quads.centres[other] - quads.centres[own])[:, ALONG]
    slope = (quads.slopes[own] + quads.slopes[other]) / 2
    gaps = quads.positions[other] - slope * run - quads.positions[own]
    misfit = (gaps / (_SPREAD * doubt[own])) ** 2
    weights = _WEIGHT * np.exp(-0.5 * (misfit + 0.25 * misfit[:, OPPOSITE]))
    sides = (4 * own[:, None] + np.arange(4)).ravel()
    total = 1 + np.bincount(sides, weights.ravel(), doubt.size)
    shifts = np.bincount(sides, (weights * gaps).ravel(), doubt.size) / total
    return quads._replace(positions=quads.positions + shifts.reshape(-1, 4))
