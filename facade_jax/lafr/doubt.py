"""How far from its true place the model may have put each side."""

import numpy as np

from facade_jax.lafr.outlines import STEP_NOISE
from facade_jax.lafr.quads import ACROSS, OUTWARD, Quads

_PER_ROUGHNESS = 3.5
_PER_BLUR = 0.7
_BLUR_SHARE = 0.5
"""How much of the estimate comes from the probabilities, where there are any."""
_MAX_SHARE = 0.12
"""The most doubt, as a share of the element's size."""
_LEAST = 0.05

_STATIONS = np.linspace(0.2, 0.8, 3)
_OFFSETS = np.linspace(-0.3, 0.3, 13)
"""Where probabilities are read across a side, as shares of the element's size."""


def side_doubts(quads: Quads, roughness: np.ndarray, blur: np.ndarray | None) -> np.ndarray:
    """(quads, 4) standard deviations, in pixels. A straight, sharp mask leaves almost none."""
    doubt = _PER_ROUGHNESS * np.maximum(roughness - STEP_NOISE, 0)[:, None].repeat(4, axis=1)
    if blur is not None:
        doubt += _BLUR_SHARE * (_PER_BLUR * blur - doubt)
    return np.minimum(doubt, _MAX_SHARE * quads.sizes()[:, None]) + _LEAST


def probability_blur(
    quads: Quads, labels: np.ndarray, probabilities: np.ndarray, extent: np.ndarray
) -> np.ndarray:
    """(quads, 4): over how many pixels the class's probability falls away across each side.

    `extent` is the photo's width and height in the quadrilaterals' pixels.
    """
    ends, sizes = quads.ends()[:, :, :, None, None], quads.sizes()
    on_sides = ends[:, :, 0] + (ends[:, :, 1] - ends[:, :, 0]) * _STATIONS[:, None, None]
    normals = np.eye(2)[ACROSS] * OUTWARD[:, None]
    steps = normals[:, None, None] * _OFFSETS[:, None]
    points = (on_sides + sizes.reshape(-1, 1, 1, 1, 1) * steps) / extent
    profiles = _bilinear(probabilities, points, labels.reshape(-1, 1, 1, 1)).mean(axis=2)

    falls = np.fmax(-np.diff(profiles), 0) + 1e-6
    falls /= falls.sum(axis=2, keepdims=True)
    places = (_OFFSETS[1:] + _OFFSETS[:-1]) / 2
    spread = places - (falls * places).sum(axis=2, keepdims=True)
    return np.sqrt((falls * spread**2).sum(axis=2)) * sizes[:, None]


def _bilinear(planes: np.ndarray, points: np.ndarray, plane: np.ndarray) -> np.ndarray:
    """Reads (height, width, planes) at points whose x and y run from 0 to 1."""
    height, width = planes.shape[:2]
    x = np.clip(points[..., 0] * width - 0.5, 0, width - 1)
    y = np.clip(points[..., 1] * height - 0.5, 0, height - 1)
    left, top = x.astype(np.intp), y.astype(np.intp)
    right, bottom = np.minimum(left + 1, width - 1), np.minimum(top + 1, height - 1)
    upper, lower = (
        planes[row, left, plane] * (1 - x + left) + planes[row, right, plane] * (x - left)
        for row in (top, bottom)
    )
    return upper + (lower - upper) * (y - top)
