"""The vanishing points of a photo's vertical and horizontal lines.

A point is homogeneous, (x, y, w): parallel lines meet at w = 0.
"""

import numpy as np

from facade_jax.lafr.lines import lengths_of, overlapping_pairs

UPRIGHT, LEVEL = np.array([[0.0, 1.0, 0.0], [1.0, 0.0, 0.0]])
"""Where upright lines, and level lines, meet in a rectified photo."""
_MAX_SLOPES = (0.45, 1.2)
"""The steepest lean of an upright line, and tilt of a level one."""

_MAX_MISS = 0.05
"""The angle, in radians, by which a segment may miss its vanishing point."""
_SEEDS, _VOTERS = 32, 400
MIN_VOTES = 4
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
    run, rise = abs(segments[:, 1] - segments[:, 0]).T
    return segments[run < _MAX_SLOPES[0] * rise], segments[rise < _MAX_SLOPES[1] * run]


def level_points(level: np.ndarray) -> list[np.ndarray]:
    """The strongest point of the level segments, and then those of the ones that it leaves."""
    points = []
    for _ in range(_MAX_FACADES):
        points.append(strongest_point(level, LEVEL))
        level = level[agreement(level, points[-1][None])[0] < 0.1]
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
    segments = segments[np.argsort(-lengths_of(segments), kind="stable")[:_VOTERS]]
    weights = lengths_of(segments)
    lines = _lines(segments)
    first, second = np.triu_indices(min(_SEEDS, len(segments)), 1)
    crossings = np.vstack([rectified, np.cross(lines[first], lines[second])])
    votes = agreement(segments, crossings) @ weights
    if votes[0] >= _RECTIFIED_SHARE * votes.max():
        return rectified
    point = crossings[votes.argmax()]
    if agreement(segments, point[None]).sum() < MIN_VOTES:
        return rectified
    return fitted_point(segments, point)


def fitted_point(
    segments: np.ndarray, point: np.ndarray, tolerance: float = _MAX_MISS
) -> np.ndarray:
    """Least squares on the angles of the segments that agree with `point`."""
    lines, weights = _lines(segments), lengths_of(segments)
    units = np.array([1, 1, 1 / segments.max()])  # which put w in those of x and y
    middles = segments.mean(axis=1)
    for _ in range(3):
        distance = np.hypot(*(point[:2] - point[2] * middles).T)
        trust = np.sqrt(agreement(segments, point[None], tolerance)[0] * weights)
        rows = lines * units * (trust / np.maximum(distance, 0.1 * distance.mean()))[:, None]
        point = np.linalg.eigh(rows.T @ rows)[1][:, 0] * units
    return point


def _lines(segments: np.ndarray) -> np.ndarray:
    """Homogeneous, with unit normals."""
    (x0, x1), (y0, y1) = segments.T
    return (np.array([y0 - y1, x1 - x0, x0 * y1 - x1 * y0]) / lengths_of(segments)).T


def agreement(segments: np.ndarray, points: np.ndarray, tolerance: float = _MAX_MISS) -> np.ndarray:
    """(points, segments): 1 where a segment aims at a point, falling to 0 as it misses."""
    (x, y, w), (middle_x, middle_y) = points.T, (segments[:, 0] + segments[:, 1]).T / 2
    # Each squared distance from a point to a segment's middle, as one product.
    of_points = np.array([x * x + y * y, -2 * w * x, -2 * w * y, w * w]).T * tolerance**2
    allowed = of_points @ [np.ones_like(middle_x), middle_x, middle_y, middle_x**2 + middle_y**2]
    spare = np.square(points @ _lines(segments).T)
    np.maximum(np.subtract(allowed, spare, out=spare), 0, out=spare)
    spare /= np.maximum(allowed, np.finfo(float).tiny, out=allowed)
    return np.square(spare, out=spare)
