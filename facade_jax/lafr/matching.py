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
    edges, doubt = quads.ends().reshape(-1, 2, 2), doubt.ravel()
    reach = _REACH * doubt + 1
    sides, near = overlapping_pairs(edges, segments, reach)
    beyond = quads.beyond(sides[:, None], segments[near])
    _, along = split_coordinates(segments[near], sides[:, None] & 3)
    _, limits = split_coordinates(edges[sides], sides[:, None] & 3)

    run = along[:, 1] - along[:, 0]
    turn = np.divide(beyond[:, 1] - beyond[:, 0], run, out=np.ones_like(run), where=run != 0)
    shared = np.clip(along, limits[:, :1], limits[:, 1:])
    offset = beyond[:, 0] + turn * (shared.mean(axis=1) - along[:, 0])
    cover = abs(shared[:, 1] - shared[:, 0]) / np.maximum(limits[:, 1] - limits[:, 0], 1)
    cover *= (abs(turn) < _MAX_TURN) & (abs(offset) < reach[sides])

    odds = _LINE_ODDS * cover * np.exp(-0.5 * (offset / doubt[sides]) ** 2)
    total = 1 + np.bincount(sides, odds, len(edges))
    shifts = np.bincount(sides, odds * offset, len(edges)) / total
    return Matches(shifts.reshape(-1, 4), group_maxima(sides, cover, len(edges)).reshape(-1, 4))


def shoulder_lengths(quads: Quads, segments: np.ndarray) -> np.ndarray:
    """How much line slopes down across both top corners, as an arch's does, in element widths."""
    quad, near = overlapping_pairs(quads.corners(), segments)
    width = quads.depths()[quad, LEFT, None]
    # From the middle of the top side, in widths.
    x = -quads.beyond(4 * quad[:, None] + LEFT, segments[near]) / width - 0.5
    y = -quads.beyond(4 * quad[:, None] + TOP, segments[near]) / width
    run, rise = x[:, 1] - x[:, 0], y[:, 1] - y[:, 0]
    x, y = x.mean(axis=1), y.mean(axis=1)
    in_corner = (abs(x) > 0.1) & (abs(x) < 0.6) & (y > -0.1) & (y < 0.45)
    slopes_down = (run * rise * x > 0) & (abs(rise) > 0.2 * abs(run)) & (abs(rise) < 3 * abs(run))
    lengths = np.hypot(run, rise) * (in_corner & slopes_down)
    return np.bincount(2 * quad + (x > 0), lengths, 2 * len(quads.centres)).reshape(-1, 2).min(1)
