"""Fitting a quadrilateral to each instance's outline."""

import numpy as np

from facade_jax.lafr.groups import band_means, group_means
from facade_jax.lafr.outlines import STEP_NOISE, Outlines
from facade_jax.lafr.quads import OUTWARD, Quads
from facade_jax.lafr.vanishing import bounded_slopes, slopes_towards

_MIDDLE = 0.85
"""The share of a side that places it."""
_BAND = (0.3, 0.85)
"""The quantiles of its edges that place a side: outer ones, as blur wears corners away."""
_ENOUGH_EXPOSED = 0.5
_TURN_SIGNIFICANCE = 12.0
"""How many times its noise a side must turn away from its vanishing point to be believed."""


def fit_quads(
    outlines: Outlines, exposed: np.ndarray, boxes: np.ndarray, vanishing: np.ndarray
) -> Quads:
    """Sides that aim at the vanishing points and run through the bulk of the outline.

    `exposed` marks the edges that meet the wall. The others may only be where something in
    front cuts the element off, so they place a side only if it has too few exposed ones.
    """
    quads = Quads.from_boxes(boxes)
    placing = outlines
    for _ in range(2):
        quads = quads._replace(slopes=slopes_towards(vanishing, quads.ends().sum(axis=2) / 2))
        quads = _shifted_onto(quads, placing)
        placing = _placing_edges(quads, outlines, exposed)
    return _shifted_onto(_turned_onto(quads, placing), placing)


def _placing_edges(quads: Quads, outlines: Outlines, exposed: np.ndarray) -> Outlines:
    middle = abs(quads.stations(outlines.sides, outlines.along)) < _MIDDLE
    share = group_means(outlines.sides[middle], exposed[middle], quads.slopes.size)
    used = np.flatnonzero(middle & (exposed | (share < _ENOUGH_EXPOSED)[outlines.sides]))
    return outlines.take(used)


def _shifted_onto(quads: Quads, edges: Outlines) -> Quads:
    beyond = quads.beyond(edges.sides, edges.across, edges.along)
    return quads.moved_out(band_means(edges.sides, beyond, quads.slopes.size, _BAND))


def _turned_onto(quads: Quads, edges: Outlines) -> Quads:
    """Gives a side the mask's own slope, where the mask is too straight for that to be noise."""
    sides, count = edges.sides, quads.slopes.size
    run, rise = (
        values - group_means(sides, values, count)[sides]
        for values in (edges.along, quads.beyond(sides, edges.across, edges.along))
    )
    variance = np.maximum(group_means(sides, run**2, count), 1)
    turn = group_means(sides, run * rise, count) / variance
    noise = group_means(sides >> 2, abs(rise - turn[sides] * run), count // 4).repeat(4)
    needed = _TURN_SIGNIFICANCE * np.maximum(noise - STEP_NOISE, 0.01)
    trust = 1 - np.exp(-((turn * np.sqrt(variance) / needed) ** 4))
    slopes = quads.slopes + (trust * turn).reshape(-1, 4) * OUTWARD
    return quads._replace(slopes=bounded_slopes(slopes))
