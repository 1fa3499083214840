"""The outlines of instances, as the unit edges between their pixels and others."""

from typing import NamedTuple

import numpy as np

from facade_jax.lafr.instances import Instances
from facade_jax.lafr.quads import ACROSS, OUTWARD
from facade_jax.vocabulary import IGNORE

STEP_NOISE = 0.25
"""The mean distance of a slanted straight line from the steps of its pixels."""


class Outlines(NamedTuple):
    sides: np.ndarray
    """(edges,): 4 * instance + the side that the edge faces."""
    points: np.ndarray
    """(edges, 2): x and y of its middle."""
    outside: np.ndarray
    """(edges,): the label beyond it, which is IGNORE at the photo's border."""


def trace_outlines(instances: Instances, labels: np.ndarray) -> Outlines:
    ids = np.pad(instances.ids, 1).ravel()
    padded_labels = np.pad(labels, 1, constant_values=IGNORE).ravel()
    row_length = labels.shape[1] + 2
    changes = {step: np.flatnonzero(ids[:-step] != ids[step:]) for step in (1, row_length)}
    parts = []
    for side in range(4):
        step = row_length if ACROSS[side] else 1
        inner = changes[step] + (step if OUTWARD[side] < 0 else 0)
        inner = inner[ids[inner] > 0]
        points = np.stack(np.divmod(inner, row_length)[::-1], axis=1) - 0.5
        points[:, ACROSS[side]] += OUTWARD[side] / 2
        sides = 4 * (ids[inner].astype(np.intp) - 1) + side
        parts.append((sides, points, padded_labels[inner + OUTWARD[side] * step]))
    return Outlines(*map(np.concatenate, zip(*parts, strict=True)))
