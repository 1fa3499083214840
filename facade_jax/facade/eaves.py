"""Where the wall of a frontal view starts and ends: at its foot, and at its highest eaves."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facade_jax.facade.layout import Box
from facade_jax.facade.surfaces import OUTSIDE, ROOF, is_gross
from facade_jax.imaging.scaling import resize_mask

COLUMNS = 100
NARROW, DORMER = 13, 35
"""Of those columns: a narrower piece of wall is a chimney or a turret; or, in a roof, a dormer."""
UPPER_STOREY, FOOT = 0.3, 0.5
"""Of the wall's usual width: the least at its eaves, and at its foot."""
STRETCH = 0.16
"""Of the wall's height: for so long under the eaves a side is upright, unlike a gable's."""
LEAN = 0.25
"""By how many pixels such a side may move in each row."""


def wall_of(surfaces: np.ndarray) -> Box:
    """A gable is above the eaves, and a low wing or a porch's roof does not bring them down."""
    height, width = surfaces.shape
    coarse = resize_mask(surfaces, (height, COLUMNS))
    broad = _without_fittings(coarse)
    # Beyond the photo the wall may go on, so a row's width is a share of what is shown.
    shares = broad.sum(axis=1) / (coarse != OUTSIDE).sum(axis=1).clip(COLUMNS / 5)
    if not len(rows := np.flatnonzero(shares)):
        return Box(0, 0, width, height)
    usual = np.percentile(shares[rows], 75)
    foot = np.flatnonzero(shares >= FOOT * usual)[-1] + 1

    stretch = max(1, round(STRETCH * (foot - rows[0])))
    sides = [(x.argmax(axis=1) / COLUMNS) for x in (broad, broad[:, ::-1])]
    below = sliding_window_view(np.array([shares, *sides])[:, :foot], stretch, axis=1)
    own, slack = shares[: below.shape[1]], LEAN * stretch / width + 1 / COLUMNS
    is_upright = (abs(below - below[..., :1]) <= slack).mean(axis=2) > 0.8
    if not len(tops := np.flatnonzero(is_upright.any(axis=0) & (own >= UPPER_STOREY * usual))):
        return Box(0, int(np.argmax(shares >= usual)), width, int(foot))
    # The slack lets a steep gable's last rows pass.
    lines = below[is_upright[:, tops[0]], tops[0]]
    is_settled = abs(lines - np.median(lines, axis=1, keepdims=True)) < 1.5 / COLUMNS
    return Box(0, int(tops[0] + is_settled.any(axis=0).argmax()), width, int(foot))


def _without_fittings(surfaces: np.ndarray) -> np.ndarray:
    """bool: the gross wall, without the narrow things that stand on it or in its roof."""
    gross = cv2.morphologyEx(is_gross(surfaces).view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 3)))
    broad, broader = (
        cv2.morphologyEx(gross, cv2.MORPH_OPEN, np.ones((1, x)), borderValue=0).view(bool)
        for x in (NARROW, DORMER)
    )
    roofs = (surfaces == ROOF).cumsum(axis=1)
    is_in_roof = (roofs > 0) & (roofs < roofs[:, -1:])
    return np.where(is_in_roof, broader, broad)
