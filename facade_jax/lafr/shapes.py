"""How an instance's outline departs from the quadrilateral fitted to it."""

from typing import NamedTuple

import numpy as np

from facade_jax.lafr.groups import group_maxima, group_means
from facade_jax.lafr.outlines import Outlines
from facade_jax.lafr.quads import BOTTOM, TOP, Quads

_FAR = 0.2
"""As a share of the element's shorter side."""


class Deviations(NamedTuple):
    """One figure for each instance; distances are in pixels."""

    roughness: np.ndarray
    """The mean distance of the outline from the quadrilateral."""
    lower_roughness: np.ndarray
    """The same for its lower half, which is straight even in an arch."""
    worst: np.ndarray
    """The greatest distance."""
    stray: np.ndarray
    """The share of the outline that is far off, as in the notch between merged windows."""
    crown: np.ndarray
    """How much more the top side bulges than the bottom one."""

    def take(self, which: np.ndarray) -> "Deviations":
        return Deviations(*(field[which] for field in self))


def describe_shapes(outlines: Outlines, exposed: np.ndarray, quads: Quads) -> Deviations:
    count, instance = len(quads.centres), outlines.sides >> 2
    is_upright = outlines.sides & 3 < TOP
    x = np.where(is_upright, outlines.across, outlines.along)
    y = np.where(is_upright, outlines.along, outlines.across)
    coordinates = enumerate([(x, y), (x, y), (y, x), (y, x)])
    distance = np.max([quads.beyond(4 * instance + side, *own) for side, own in coordinates], 0)
    # What stands in front of an element may hide part of it, but adds nothing to it.
    telling = exposed | (distance > 0)
    distance = abs(distance) * telling
    lower = telling & (y > quads.centres[:, 1].take(instance))
    far = distance > np.maximum(_FAR * quads.depths().min(axis=1), 1.5)[instance]
    bulges = _bulges(outlines, quads)
    return Deviations(
        roughness=group_means(instance[telling], distance[telling], count),
        lower_roughness=group_means(instance[lower], distance[lower], count),
        worst=group_maxima(instance, distance, count),
        stray=group_means(instance, far, count),
        crown=bulges[:, TOP] - bulges[:, BOTTOM],
    )


def _bulges(outlines: Outlines, quads: Quads) -> np.ndarray:
    """(instances, 4): how much farther out the middle of each side is than its ends."""
    sides = outlines.sides
    stations = abs(quads.stations(sides, outlines.along))
    beyond = quads.beyond(sides, outlines.across, outlines.along)
    middle, ends = (
        group_means(sides[part], beyond[part], quads.slopes.size)
        for part in (stations < 0.4, stations > 0.6)
    )
    return (middle - ends).reshape(-1, 4)
