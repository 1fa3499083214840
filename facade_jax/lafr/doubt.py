"""How far from its true place the model may have put each side."""

import numpy as np

from facade_jax.lafr.outlines import STEP_NOISE
from facade_jax.lafr.quads import Quads
from facade_jax.lafr.sampling import Raster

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


def side_doubts(
    quads: Quads, labels: np.ndarray, roughness: np.ndarray, probabilities: Raster | None
) -> np.ndarray:
    """(quads, 4) standard deviations, in pixels. A straight, sharp mask leaves almost none."""
    doubt = _PER_ROUGHNESS * np.maximum(roughness - STEP_NOISE, 0)[:, None].repeat(4, axis=1)
    if probabilities is not None:
        blur = _blur(quads, labels, probabilities)
        doubt += _BLUR_SHARE * (_PER_BLUR * blur - doubt)
    return np.minimum(doubt, _MAX_SHARE * quads.sizes()[:, None]) + _LEAST


def _blur(quads: Quads, labels: np.ndarray, probabilities: Raster) -> np.ndarray:
    """(quads, 4): over how many pixels the class's probability falls away across each side."""
    sizes = quads.sizes()
    x, y = quads.across_sides(_STATIONS, sizes[:, None, None] * _OFFSETS)
    profiles = probabilities.read(x, y, labels).mean(axis=1)

    falls = np.maximum(-np.diff(profiles), 0) + 1e-6
    falls /= falls.sum(axis=2, keepdims=True)
    places = (_OFFSETS[1:] + _OFFSETS[:-1]) / 2
    spread = places - (falls * places).sum(axis=2, keepdims=True)
    return np.sqrt((falls * spread**2).sum(axis=2)) * sizes[:, None]
