"""The vanishing points of a photo's vertical and horizontal lines.

A point is homogeneous, (x, y, w): parallel lines meet at w = 0.
"""

import math
from typing import NamedTuple

import numpy as np

from facade_jax.lafr.lines import lengths_of, overlapping_pairs

UPRIGHT, LEVEL = np.array([[0.0, 1.0, 0.0], [1.0, 0.0, 0.0]])
"""Where upright lines, and level lines, meet in a rectified photo."""
_MAX_SLOPES = (0.45, 1.2)
"""The steepest lean of an upright line, and tilt of a level one."""

_MAX_MISS = 0.05
"""The angle, in radians, by which a segment may miss its vanishing point."""
_SEEDS, _VOTERS = 24, 400
_PAIRS = np.array(np.tril_indices(_SEEDS, -1))
"""Of seeds. Those among the first few come first."""
_JURY, _FINALISTS = 64, 16
"""So many of the longest segments choose so many crossings, on which all the voters vote."""
MIN_VOTES = 4
_TINY = 1e-100
_MAX_FACADES = 3
_RECTIFIED_SHARE = 0.85
"""A photo counts as rectified if that explains this share of what the best point does."""


def vanishing_points(segments: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(boxes, 2, 3): where the upright sides of each element meet, and where its level ones do.

    A photo has one vertical direction, but each facade in it has its own horizontal one: an
    element takes the one that most of the segments around it follow.
    """
    upright, level = upright_and_level(segments)
    points = np.empty((len(boxes), 2, 3))
    points[:, 0] = strongest_point(upright, UPRIGHT)
    candidates = level_points(level)
    votes = agreement(level, np.array(candidates)) * lengths_of(level)
    margin = 0.5 * (boxes[:, 1] - boxes[:, 0]).max(axis=1)
    box, near = overlapping_pairs(boxes, level, margin)
    support = np.array([np.bincount(box, row[near], len(boxes)) for row in votes], np.float64)
    # The main facade wins unless the lines nearby clearly say otherwise.
    support[0] = 1.5 * support[0] + margin
    points[:, 1] = np.array(candidates)[support.argmax(axis=0)]
    return points


def upright_and_level(segments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    run, rise = (abs(end - start) for start, end in segments.T)
    upright = segments.compress(run < _MAX_SLOPES[0] * rise, axis=0)
    return upright, segments.compress(rise < _MAX_SLOPES[1] * run, axis=0)


def level_points(level: np.ndarray) -> list[np.ndarray]:
    """The strongest point of the level segments, and then those of the ones that it leaves."""
    points = [strongest_point(level, LEVEL)]
    while len(points) < _MAX_FACADES:
        level = level.compress(agreement(level, points[-1][None])[0] < 0.1, axis=0)
        points.append(strongest_point(level, LEVEL))
    return points


def slopes_towards(points: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(elements, 4): the slope of each side, given a place on each, (elements, 4, 2)."""
    points = points.repeat(2, axis=1)
    x, y = np.moveaxis(points[..., :2] - points[..., 2:] * places, -1, 0)
    rise = np.concatenate([x[:, :2], y[:, 2:]], axis=1)
    run = np.concatenate([y[:, :2], x[:, 2:]], axis=1)
    return bounded_slopes(np.divide(rise, run, out=np.zeros_like(rise), where=run != 0))


def bounded_slopes(slopes: np.ndarray) -> np.ndarray:
    """Slopes (elements, 4) within the limits, which keep neighbouring sides from being parallel."""
    limits = np.repeat(_MAX_SLOPES, 2)
    return np.clip(slopes, -limits, limits)


def strongest_point(segments: np.ndarray, rectified: np.ndarray) -> np.ndarray:
    """Tries every crossing of the longest segments, so that the result needs no random draw."""
    if len(segments) < MIN_VOTES:
        return rectified
    longest = np.argsort(-lengths_of(segments), kind="stable")[:_VOTERS]
    voters = _Lines.of(segments.take(longest, axis=0))
    pairs = _PAIRS[:, : math.comb(min(_SEEDS, len(segments)), 2)]
    (a, d), (b, e), (c, f) = voters.equations.take(pairs, axis=1)
    crossings = np.array([b * f - c * e, c * d - a * f, a * e - b * d]).T
    jury = _Lines(*(field[..., :_JURY] for field in voters))
    finalists = np.argsort(-jury.agreement(crossings) @ jury.lengths, kind="stable")[:_FINALISTS]
    crossings = np.concatenate([rectified[None], crossings[finalists]])
    agreements = voters.agreement(crossings)
    best = (votes := agreements @ voters.lengths).argmax()
    if votes[0] >= _RECTIFIED_SHARE * votes[best] or agreements[best].sum() < MIN_VOTES:
        return rectified
    return voters.fitted(crossings[best])


def fitted_point(
    segments: np.ndarray, point: np.ndarray, tolerance: float = _MAX_MISS
) -> np.ndarray:
    """Least squares on the angles of the segments that agree with `point`."""
    return _Lines.of(segments).fitted(point, tolerance)


def agreement(segments: np.ndarray, points: np.ndarray, tolerance: float = _MAX_MISS) -> np.ndarray:
    """(points, segments): 1 where a segment aims at a point, falling to 0 as it misses."""
    return _Lines.of(segments).agreement(points, tolerance)


class _Lines(NamedTuple):
    """Segments, in the form in which they are compared with points."""

    equations: np.ndarray
    """(3, segments): homogeneous, with unit normals."""
    middles: np.ndarray
    """(4, segments): 1, x, y and x² + y², which make each squared distance one product."""
    lengths: np.ndarray

    @classmethod
    def of(cls, segments: np.ndarray) -> "_Lines":
        (x0, x1), (y0, y1) = segments.T
        lengths, x, y = lengths_of(segments), (x0 + x1) / 2, (y0 + y1) / 2
        equations = np.array([y0 - y1, x1 - x0, x0 * y1 - x1 * y0]) / lengths
        return cls(equations, np.array([np.ones(len(x)), x, y, x * x + y * y]), lengths)

    def agreement(self, points: np.ndarray, tolerance: float = _MAX_MISS) -> np.ndarray:
        return self._agreement(points, self._squared_distances(points), tolerance)

    def fitted(self, point: np.ndarray, tolerance: float = _MAX_MISS) -> np.ndarray:
        units = np.array([1, 1, 1 / self.middles[:3].max()])  # which put w in those of x and y
        rows = self.equations * units[:, None]
        for _ in range(3):
            squares = self._squared_distances(point)
            trust = self._agreement(point, squares, tolerance) * self.lengths
            trust /= np.maximum(squares, 0.01 * squares.sum() / len(squares))
            point = np.linalg.eigh(rows * trust @ rows.T)[1][:, 0] * units
        return point

    def _squared_distances(self, points: np.ndarray) -> np.ndarray:
        x, y, w = points.T
        squares = np.array([x * x + y * y, -2 * w * x, -2 * w * y, w * w]).T @ self.middles
        return np.maximum(squares, _TINY, out=squares)

    def _agreement(self, points: np.ndarray, squares: np.ndarray, tolerance: float) -> np.ndarray:
        spare = np.square(points / tolerance @ self.equations)
        np.maximum(np.subtract(squares, spare, out=spare), 0, out=spare)
        spare /= squares
        return np.square(spare, out=spare)
