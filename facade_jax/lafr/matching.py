"""Line filtering: moving each side towards the segments that run along it."""

import numpy as np

from facade_jax.lafr.lines import overlapping_pairs
from facade_jax.lafr.quads import OUTWARD, Quads, split_coordinates

_REACH = 2.5
_MAX_ANGLE = 0.12
_LINE_ODDS = 3.0


def snap_to_lines(quads: Quads, doubt: np.ndarray, segments: np.ndarray) -> Quads:
    """`doubt`, (quads, 4), is how far from its true place the mask may have put each side."""
    edges = quads.ends().reshape(-1, 2, 2)
    reach = _REACH * doubt.reshape(-1, 1)
    areas = np.stack([edges.min(axis=1) - reach, edges.max(axis=1) + reach], axis=1)
    sides, near = overlapping_pairs(areas, segments)
    ends = segments[near]
    beyond = quads.beyond(sides[:, None], ends)
    _, along = split_coordinates(ends, sides[:, None] & 3)
    _, limits = split_coordinates(edges[sides], sides[:, None] & 3)
    run = along[:, 1] - along[:, 0]
    slope = (beyond[:, 1] - beyond[:, 0]) / np.where(run == 0, 1e-9, run)
    shared = np.clip(along, limits[:, :1], limits[:, 1:])
    offset = beyond[:, 0] + slope * (shared.mean(axis=1) - along[:, 0])
    cover = abs(shared[:, 1] - shared[:, 0]) / np.maximum(limits[:, 1] - limits[:, 0], 1)
    odds = _LINE_ODDS * cover * np.exp(-0.5 * (offset / doubt.take(sides)) ** 2)
    odds *= abs(slope) < _MAX_ANGLE
    total = 1 + np.bincount(sides, odds, doubt.size)
    shifts = np.bincount(sides, odds * offset, doubt.size) / total
    return quads._replace(positions=quads.positions + shifts.reshape(-1, 4) * OUTWARD)
