"""Which way a photo's walls run: one upright vanishing point, and a level one for each wall."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from facade_jax.facade.camera import Camera
from facade_jax.lafr import vanishing
from facade_jax.lafr.lines import lengths_of
from facade_jax.lafr.vanishing import LEVEL, UPRIGHT, agreement

TOLERANCES = (0.05, 0.03, 0.015)
"""In radians. Each fit listens to fewer stray segments than the one before."""
FRONTAL = math.radians(1.2)
"""Lines that are this nearly upright and level, on average, are taken to be so."""
MIN_CORNER = math.radians(20)
OFF_HORIZON = 0.16, 0.08
"""In radians: for the main wall's vanishing point, and for any other."""
BINS, SAMPLES = 96, 24
TURN_COST, TURN_LENGTH = 0.025, 1.25
"""A change of wall must explain this share of all level lines, and this many wall heights."""


class Wall(NamedTuple):
    level: np.ndarray
    """Its horizontal vanishing point."""
    span: tuple[float, float]
    """Between these two `bearings`."""


def bearings(points: np.ndarray, upright: np.ndarray, row: float) -> np.ndarray:
    """The x at which the upright line through each point crosses `row`."""
    towards = upright[:2] - upright[2] * points
    rise = np.where(towards[..., 1] == 0, 1e-9, towards[..., 1])
    return points[..., 0] + (row - points[..., 1]) * towards[..., 0] / rise


def upright_point(segments: np.ndarray) -> np.ndarray:
    upright, _ = vanishing.upright_and_level(segments)
    return _refined(upright, vanishing.strongest_point(upright, UPRIGHT))


def find_walls(
    segments: np.ndarray, upright: np.ndarray, camera: Camera, height: float
) -> list[Wall]:
    """From left to right. Walls meet at upright lines, so each owns a span of bearings.

    `height` is the walls' usual one in the photo.
    """
    standing, level = vanishing.upright_and_level(segments)
    points: list[np.ndarray] = []
    for point in vanishing.level_points(level):
        cosines = (abs(camera.direction(point) @ camera.direction(other)) for other in points)
        # A gable's edges meet too, as if another wall ran off that way, but not on the horizon.
        is_level = camera.may_be_level(point, upright, OFF_HORIZON[bool(points)])
        if is_level and all(cosine < math.cos(MIN_CORNER) for cosine in cosines):
            points.append(point)
    if len(points) <= 1 or not len(level):
        return [Wall(_refined(level, [*points, LEVEL][0]), (-math.inf, math.inf))]

    row = camera.size[0] / 2
    # A cornice votes all along its length, and so right up to the corner.
    along = np.linspace(level[:, 0], level[:, 1], SAMPLES)
    samples = bearings(along, upright, row)
    places, edges = samples.mean(axis=0), np.linspace(samples.min(), samples.max() + 1, BINS + 1)
    support = agreement(level, np.array(points), TOLERANCES[1]) * lengths_of(level)
    weights = np.tile(support, SAMPLES)
    votes = np.array([np.histogram(samples.ravel(), edges, weights=own)[0] for own in weights])
    cost = max(TURN_COST * votes.max(axis=0).sum(), TURN_LENGTH * height * SAMPLES)
    owners = best_owners(votes, cost)
    turns = np.flatnonzero(np.diff(owners)) + 1
    # A blank pier has no votes, so the turn may be anywhere on it.
    voting = np.flatnonzero(votes.max(axis=0) > 0.1 * votes.max(axis=0).mean())
    after = np.searchsorted(voting, turns).clip(1, len(voting) - 1)
    piers = (edges[voting[after - 1] + 1] + edges[voting[after]]) / 2
    corners = [_corner_near(x, np.ptp(edges) / 30, standing, upright, row) for x in piers]
    spans = itertools.pairwise([-math.inf, *sorted(corners), math.inf])
    return [
        Wall(_refined(level[(places >= left) & (places < right)], points[own]), (left, right))
        for own, (left, right) in zip(owners[[0, *turns]], spans, strict=True)
    ]


def is_frontal(points: np.ndarray, level: np.ndarray, upright: np.ndarray) -> bool:
    """Whether the wall's lines through these points are already level and upright."""
    for axis, point in enumerate((level, upright)):
        towards = point[:2] - point[2] * points
        if ((towards[:, 1 - axis] ** 2).sum()) > FRONTAL**2 * (towards**2).sum():
            return False
    return True


def _refined(segments: np.ndarray, point: np.ndarray) -> np.ndarray:
    for tolerance in TOLERANCES:
        if agreement(segments, point[None], tolerance).sum() >= vanishing.MIN_VOTES:
            point = vanishing.fitted_point(segments, point, tolerance)
    return point


def best_owners(votes: np.ndarray, turn_cost: float) -> np.ndarray:
    """The row of `votes` that each column takes, for the most votes less the cost of turns."""
    totals, came_from = np.zeros(len(votes)), []
    for column in votes.T:
        options = totals - turn_cost * (1 - np.eye(len(votes)))
        came_from.append(options.argmax(axis=1))
        totals = options.max(axis=1) + column
    owners = [totals.argmax()]
    for previous in reversed(came_from[1:]):
        owners.append(previous[owners[-1]])
    return np.array(owners[::-1])


def _corner_near(
    bearing: float, reach: float, standing: np.ndarray, upright: np.ndarray, row: float
) -> float:
    """Level lines leave the corner's place open by a pier's width; its own long edge does not."""
    places, lengths = bearings(standing.mean(axis=1), upright, row), lengths_of(standing)
    if not len(standing):
        return bearing
    lengths *= (abs(places - bearing) < reach) & (lengths > 2 * np.percentile(lengths, 75))
    return float(places[lengths.argmax()]) if lengths.any() else bearing
