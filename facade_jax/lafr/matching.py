"""Line filtering: what the photo's segments say about each quadrilateral."""

from typing import NamedTuple

import numpy as np

from facade_jax.lafr.groups import group_maxima
from facade_jax.lafr.lines import overlapping_pairs
from facade_jax.lafr.quads import LEFT, TOP, Quads, split_coordinates

_REACH = 2.5
"""How far a segment may be from a side, in multiples of the side's doubt."""
_MAX_TURN = 0.18
"""How much its slope may differ from the side's."""
_LINE_ODDS = 6.0
"""The weight of a segment that lies all along a side, against 1 for the mask."""


class Matches(NamedTuple):
    shifts: np.ndarray
    """(quads, 4): how far outward each side should move."""
    cover: np.ndarray
    """(quads, 4): the greatest share of each side that one segment runs along."""


def match_lines(quads: Quads, doubt: np.ndarray, segments: np.ndarray) -> Matches:
    """Weighs the segments near each side by their length and by how well the mask allows them.

    A side moves to their weighted mean, and so stays where the mask put it if there are none.
    """
    quad, near = overlapping_pairs(quads.corners(), segments, _REACH * doubt.max(axis=1) + 1)
    # A segment can run along only the two sides that lie its way.
    run, rise = abs(segments[:, 1] - segments[:, 0]).T
    first = np.where(run < rise, LEFT, TOP)
    across, along = (x.T.take(near, axis=1) for x in split_coordinates(segments, first[:, None]))
    sides = 4 * quad + first.take(near) + [[0], [1]]
    start, end = (x.take(sides) for x in quads.limits())
    doubt = doubt.take(sides)
    beyond = [quads.beyond(sides, *point) for point in zip(across, along, strict=True)]

    turn = (beyond[1] - beyond[0]) / (along[1] - along[0])
    shared = [np.minimum(np.maximum(own, start), end) for own in along]
    offset = beyond[0] + turn * ((shared[0] + shared[1]) / 2 - along[0])
    cover = abs(shared[1] - shared[0]) / np.maximum(end - start, 1)
    fit = (abs(turn) < _MAX_TURN) & (abs(offset) < _REACH * doubt + 1)
    sides, offset, cover, count = sides[fit], offset[fit], cover[fit], quads.slopes.size

    odds = _LINE_ODDS * cover * np.exp(-0.5 * (offset / doubt[fit]) ** 2)
    shifts = np.bincount(sides, odds * offset, count) / (1 + np.bincount(sides, odds, count))
    return Matches(shifts.reshape(-1, 4), group_maxima(sides, cover, count).reshape(-1, 4))


def shoulder_lengths(quads: Quads, segments: np.ndarray) -> np.ndarray:
    """How much line slopes down across both top corners, as an arch's does, in element widths."""
    quad, near = overlapping_pairs(quads.corners(), segments)
    width = quads.depths()[quad, LEFT, None]
    # From the middle of the top side, in widths.
    ends = np.moveaxis(segments[near], -1, 0)
    x = -quads.beyond(4 * quad[:, None] + LEFT, *ends) / width - 0.5
    y = -quads.beyond(4 * quad[:, None] + TOP, *ends[::-1]) / width
    run, rise = x[:, 1] - x[:, 0], y[:, 1] - y[:, 0]
    x, y = x.mean(axis=1), y.mean(axis=1)
    in_corner = (abs(x) > 0.1) & (abs(x) < 0.6) & (y > -0.1) & (y < 0.45)
    slopes_down = (run * rise * x > 0) & (abs(rise) > 0.2 * abs(run)) & (abs(rise) < 3 * abs(run))
    lengths = np.hypot(run, rise) * (in_corner & slopes_down)
    return np.bincount(2 * quad + (x > 0), lengths, 2 * len(quads.centres)).reshape(-1, 2).min(1)
