"""Fitting a quadrilateral to each instance's outline, and judging how well it fits."""

from typing import NamedTuple

import numpy as np

from facade_jax.lafr.outlines import Outlines
from facade_jax.lafr.quads import ALONG, BOTTOM, LEFT, OUTWARD, TOP, Quads
from facade_jax.lafr.vanishing import slopes_towards

_MIDDLE = 0.8
"""The share of a side that places it. Masks round their corners."""
_DEEP = 0.25
_BAND = (0.25, 0.75)


class Shapes(NamedTuple):
    """How each instance departs from its quadrilateral."""

    roughness: np.ndarray
    """The mean distance of its outline from the quadrilateral, in pixels."""
    stray: np.ndarray
    """The share of its outline that is far from the quadrilateral, as between merged windows."""
    arch: np.ndarray
    """How much more area its top corners lack than its bottom ones, over its width squared."""
    exposed: np.ndarray
    """(instances, 4): the share of each side that meets the wall, and not a tree or balcony."""


def fit_quads(
    outlines: Outlines, exposed: np.ndarray, boxes: np.ndarray, vanishing: np.ndarray
) -> Quads:
    """Sides that aim at the vanishing points and run through the bulk of the outline.

    `exposed` marks the edges that meet the wall. The others may only be where something in
    front cuts the element off, so they place a side only if it has too few of these.
    """
    sides, count = outlines.sides, 4 * len(boxes)
    quads = Quads.from_boxes(boxes)
    used = np.ones(len(sides), bool)
    for round_ in range(3):
        quads = quads._replace(slopes=slopes_towards(vanishing, quads.ends().mean(axis=2)))
        if round_:
            used = abs(_stations(quads, outlines)) < _MIDDLE
            enough = _means(sides[used], exposed[used], count) > 0.25
            used &= exposed | ~enough[sides]
        beyond = quads.beyond(sides[used], outlines.points[used])
        shifts = _interquartile_means(sides[used], beyond, count).reshape(-1, 4)
        quads = quads._replace(positions=quads.positions + shifts * OUTWARD)
    return quads


def describe_shapes(outlines: Outlines, exposed: np.ndarray, quads: Quads) -> Shapes:
    sides, count = outlines.sides, len(quads.centres)
    instance = sides >> 2
    beyond = np.array([quads.beyond(4 * instance + side, outlines.points) for side in range(4)])
    distance = beyond.max(axis=0)
    # What stands in front of an element may hide part of it, but adds nothing to it.
    telling = exposed | (distance > 0)
    depths = np.maximum(quads.depths(), 1)
    far = abs(distance) > np.maximum(_DEEP * depths.min(axis=1), 1.5)[instance]

    stations = abs(_stations(quads, outlines))
    own = beyond[sides & 3, np.arange(len(sides))]
    sag = (
        _means(sides[stations < 0.4], own[stations < 0.4], 4 * count)
        - _means(sides[stations > 0.6], own[stations > 0.6], 4 * count)
    ).reshape(-1, 4)
    return Shapes(
        roughness=_means(instance[telling], abs(distance[telling]), count),
        stray=_means(instance, far & telling, count),
        arch=(sag[:, TOP] - sag[:, BOTTOM]) / depths[:, LEFT],
        exposed=_means(sides, exposed, 4 * count).reshape(-1, 4),
    )


def _stations(quads: Quads, outlines: Outlines) -> np.ndarray:
    """Where each edge lies along its side, from -1 at one end to 1 at the other."""
    start, end = np.moveaxis(quads.ends()[:, np.arange(4), :, ALONG], (0, 2), (2, 0))
    middle, half = (start + end) / 2, np.maximum((end - start) / 2, 0.5)
    along = np.where(outlines.sides & 2, outlines.points[:, 0], outlines.points[:, 1])
    return (along - middle.take(outlines.sides)) / half.take(outlines.sides)


def _means(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The mean of each group's values; 0 for an empty group."""
    return np.bincount(groups, values, count) / np.maximum(np.bincount(groups, None, count), 1)


def _interquartile_means(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    # One plain sort orders by group and then by value, many times faster than lexsort.
    spacing = 2 * abs(values).max(initial=0) + 1
    sizes = np.bincount(groups, minlength=count)
    ordered = np.sort(groups * spacing + values) - np.repeat(np.arange(count) * spacing, sizes)
    totals = np.concatenate([[0], ordered.cumsum()])
    starts = sizes.cumsum() - sizes
    first = starts + np.floor(sizes * _BAND[0]).astype(np.intp)
    last = starts + np.ceil(sizes * _BAND[1]).astype(np.intp)
    return (totals[last] - totals[first]) / np.maximum(last - first, 1)
