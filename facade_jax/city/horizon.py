"""The band of a levelled photo above the horizon: its skyline, and where walls seem to end."""

import functools
import math
from typing import NamedTuple, Self

import cv2
import numpy as np

from facade_jax.city.levelling import Lines
from facade_jax.imaging.projections import Pyramid, Resampling, bearings_of, rays_at, wrapped
from facade_jax.imaging.surroundings import open_sky

COLUMNS, ROWS, TOP = 1800, 200, math.radians(80)
STEP = math.tau / COLUMNS
BEARINGS = (np.arange(COLUMNS) + 0.5) * STEP - math.pi
EDGE_WEIGHT, COLOUR_WEIGHT, CROSSING_WEIGHT = 9.0, 1.5, -2.4
"""In log odds of a wall's end. They are rounded from a logistic fit on rendered streets."""
UNMARKED, IN_THE_SKY = 0.3, 0.03
"""The odds of a corner that does not show, as behind a tree; and of one in the open sky."""
CLEAR_EDGE, CLEAR_COLOUR = 15, 40
"""The differences in 8-bit CIELAB, with its hues stretched, that count in full."""


class Horizon(NamedTuple):
    """Each array has a value for each of `BEARINGS`."""

    skyline: np.ndarray
    """The elevation at which the sky starts, or else the photo ends."""
    corner_odds: np.ndarray
    """How much likelier than usual it is that a wall ends there. Beyond the photo it is 1."""

    @classmethod
    def of(cls, pyramid: Pyramid, rotation: np.ndarray, lines: Lines) -> Self:
        """`rotation` levels the camera's rays, and has been applied to the `lines`."""
        rays = cv2.split(cv2.transform(_band_rays(), rotation.T))
        way = Resampling(pyramid.projection, *pyramid.projection.pixels(*rays))
        band, is_shown = way.of_photo(pyramid.at(1 / STEP)), way.is_shown
        # The median removes wires, which would fence off the sky below them.
        is_solid = _widened(~open_sky(cv2.medianBlur(band, 5), is_shown, COLUMNS // 2), 1, 7)
        # Clouds do not reach down to the horizon.
        is_built = np.logical_and.accumulate(is_solid[::-1])[::-1] & is_shown
        is_within = ~_widened(~is_shown, 9, 1)
        counted = _widened(is_built, 9, 1) & is_within
        odds, is_seen = np.where(is_within.any(axis=0), IN_THE_SKY, 1), counted.any(axis=0)
        if is_seen.any():
            evidence = _upright_evidence(band, counted) + CROSSING_WEIGHT * _crossings(lines)
            usual = smoothed(evidence * is_seen, 30) / smoothed(1.0 * is_seen, 30).clip(1e-6)
            own = np.exp((evidence - usual)[is_seen].clip(max=6))
            odds[is_seen] = UNMARKED + (1 - UNMARKED) * own / own.mean()
        return cls(TOP * (1 - is_built.argmax(axis=0) / ROWS) * is_built.any(axis=0), odds)


def column_of(bearings: np.ndarray) -> np.ndarray:
    return np.floor((bearings + math.pi) / STEP).astype(int) % COLUMNS


def smoothed(values: np.ndarray, deviation: float) -> np.ndarray:
    """Round the circle, with a Gaussian of so many columns."""
    kernel = cv2.getGaussianKernel(2 * (reach := math.ceil(3 * deviation)) + 1, deviation)[:, 0]
    return np.convolve(np.pad(values, reach, "wrap"), kernel, "valid")


@functools.cache
def _band_rays() -> np.ndarray:
    elevations = TOP * (1 - (np.arange(ROWS) + 0.5) / ROWS)
    return rays_at(BEARINGS, elevations[:, None]).astype(np.float32)


def _widened(mask: np.ndarray, across: int, down: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((down, across), np.uint8)).view(bool)


def _upright_evidence(band: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """An edge that runs up the whole of a column, and a change of the mean colour across it."""
    lab = cv2.transform(
        cv2.cvtColor(band, cv2.COLOR_RGB2Lab).astype(np.float32), np.diag([1, 2.5, 2.5])
    )
    weights, rows = counted.astype(np.float32), counted.sum(axis=0)
    edges = (_step(cv2.blur(lab, (1, 3)), 1) / CLEAR_EDGE).clip(0, 1)
    # Squared, since a column of windows has edges up half of it.
    unbroken = ((edges * weights).sum(axis=0) / (rows + 6)) ** 2
    means = np.einsum("rcl,rc->cl", lab, weights) / (rows[:, None] + 1)
    colours = (_step(cv2.blur(means[None], (71, 1)), 36)[0] / CLEAR_COLOUR).clip(0, 1)
    evidence = EDGE_WEIGHT * unbroken + COLOUR_WEIGHT * colours
    return np.max([np.roll(evidence, shift) for shift in (-1, 0, 1)], axis=0)


def _step(lab: np.ndarray, reach: int) -> np.ndarray:
    change = np.roll(lab, -reach, axis=1) - np.roll(lab, reach, axis=1)
    return np.sqrt(cv2.transform(change * change, np.ones((1, 3))))


def _crossings(lines: Lines) -> np.ndarray:
    """Cornices and sills run on within a wall, and stop at its end."""
    lying = lines.taking((abs(lines.normals[:, 2]) > 0.3) & (lines.middles[:, 2] > 0))
    halves = abs(wrapped(np.diff(bearings_of(lying.ends))[:, 0])) / 2
    reaches = (halves / STEP - 2).round().astype(int).clip(0)
    middles, weights = column_of(bearings_of(lying.middles)) + COLUMNS, np.minimum(20 * halves, 2)
    starts, ends = (np.bincount(middles + x, weights, 3 * COLUMNS) for x in (-reaches, reaches))
    return np.log1p(np.cumsum(starts - ends).reshape(3, COLUMNS).sum(axis=0).clip(0))
