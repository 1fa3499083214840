"""The outlines of instances, as the unit edges between their pixels and others."""

from typing import NamedTuple

import numpy as np

from facade_jax.lafr.instances import Instances
from facade_jax.lafr.quads import ALONG, BOTTOM, LEFT, RIGHT, TOP
from facade_jax.lafr.runs import Runs, spread
from facade_jax.vocabulary import IGNORE

STEP_NOISE = 0.25
"""The mean distance of a slanted straight line from the steps of its pixels."""
_SAMPLES = 16
"""A larger instance is traced more sparsely, down to so many edges on its shorter sides."""


class Outlines(NamedTuple):
    sides: np.ndarray
    """(edges,): 4 * instance + the side that the edge faces."""
    across: np.ndarray
    along: np.ndarray
    """The coordinates of its middle, as `Quads` names them."""
    outside: np.ndarray
    """(edges,): the label beyond it, which is IGNORE at the photo's border."""

    def take(self, which: np.ndarray) -> "Outlines":
        return Outlines(*(field.take(which) for field in self))


def trace_outlines(instances: Instances, labels: np.ndarray, mask: Runs) -> Outlines:
    """`mask` holds the runs of `labels`."""
    runs, (height, width) = instances.runs, labels.shape
    parts = []
    for side, x, beyond in ((LEFT, runs.left, runs.left - 1), (RIGHT, runs.right, runs.right)):
        outside = labels.take(runs.y * width + beyond, mode="clip")
        outside[(beyond < 0) | (beyond == width)] = IGNORE
        parts.append((4 * runs.owners + side, x, runs.y, outside))

    above, below = (Runs(*np.array([[IGNORE], [y], [0], [width]])) for y in (-1, height))
    mask = Runs.joined(above, mask, below)
    for side, step in ((TOP, -1), (BOTTOM, 1)):
        own, other = runs._replace(y=runs.y + step).overlaps(mask)
        differs = np.flatnonzero(instances.labels.take(runs.owners)[own] != mask.owners[other])
        inner, outer = runs.take(own[differs]), mask.take(other[differs])
        left = np.maximum(inner.left, outer.left)
        counts = np.minimum(inner.right, outer.right) - left
        sides, y = 4 * inner.owners + side, inner.y + (side == BOTTOM)
        outside = outer.owners.astype(np.uint8).repeat(counts)
        parts.append((sides.repeat(counts), y.repeat(counts), spread(left, counts), outside))
    edges = Outlines(*map(np.concatenate, zip(*parts, strict=True)))
    edges = edges.take(_sparse(edges, instances.boxes))
    return edges._replace(across=edges.across.astype(np.float64), along=edges.along + 0.5)


def _sparse(edges: Outlines, boxes: np.ndarray) -> np.ndarray:
    """The edges at even steps from the middle of each side, so that mirroring changes nothing."""
    low, high = boxes[:, 0], boxes[:, 1]
    steps = np.maximum((high - low).min(axis=1) // _SAMPLES, 1).take(edges.sides >> 2)
    from_middle = abs(2 * edges.along + 1 - (low + high)[:, ALONG].take(edges.sides)) >> 1
    return np.flatnonzero(from_middle % steps == steps >> 1)
