"""Reading across each side, to tell the edge of an element from the lines beside it.

Frames, shutters and reveals all give lines. The element's own edge is where the photo changes
from varied to even wall, and where the class's probability halves.
"""

import numpy as np

from facade_jax.lafr.quads import Quads
from facade_jax.lafr.sampling import Raster

_STATIONS = np.linspace(0.12, 0.88, 9)
_STEP = 0.35
_OFFSETS = _STEP * np.arange(-8, 9)
"""Where a side is read, outward, in multiples of its doubt."""
_PLACES = (_OFFSETS[1:] + _OFFSETS[:-1]) / 2
_QUADS_AT_ONCE = 128

# Weights in the log-odds that the edge is at a place.
_NEARNESS = 0.8
_OUTWARD = 0.15
_CONTRAST = 0.85
_VARIETY = 1.0
_PROBABILITY = 3.0


def profile_shifts(
    quads: Quads,
    labels: np.ndarray,
    doubt: np.ndarray,
    grey: Raster,
    hidden: Raster | None,
    probabilities: Raster | None,
) -> np.ndarray:
    """(quads, 4): how far outward of each side its edge is expected to be."""
    shifts = np.zeros_like(doubt)
    for start in range(0, len(doubt), _QUADS_AT_ONCE):
        batch = slice(start, start + _QUADS_AT_ONCE)
        x, y = quads.take(batch).across_sides(_STATIONS, doubt[batch, :, None] * _OFFSETS)
        scores = _photo_scores(grey.read(x, y))
        x, y = x[:, 1::3], y[:, 1::3]
        if hidden is not None:
            scores *= 1 - hidden.read(x, y).mean(axis=(1, 3))[..., None]
        if probabilities is not None:
            profile = probabilities.read(x, y, labels[batch]).mean(axis=1)
            peak = np.maximum(profile.max(axis=2, keepdims=True), 1e-6)
            scores += _PROBABILITY * _sums_inside(profile / peak - 0.5)
        scores -= _NEARNESS * _PLACES**2 / 2
        odds = np.exp(scores - scores.max(axis=2, keepdims=True))
        shifts[batch] = (odds * _PLACES).sum(axis=2) / odds.sum(axis=2)
    return shifts * doubt


def _photo_scores(grey: np.ndarray) -> np.ndarray:
    """From (quads, stations, 4, offsets) grey levels to (quads, 4, places) log-odds."""
    steps = abs(np.diff(grey.mean(axis=1)))
    prominence = steps / (steps.mean(axis=2, keepdims=True) + 0.3)
    # Labels take in the frame, so of the edges that the photo has, outer ones are likelier.
    outwardness = prominence.mean(axis=2, keepdims=True) * _PLACES
    # Logarithms make a window in shade score as it would in the sun.
    variety = np.log(np.log(grey + 10).std(axis=1) + 0.02)
    return (
        _CONTRAST * np.log(prominence + 0.3)
        + _OUTWARD * outwardness
        + _VARIETY * _sums_inside(variety - variety.mean(axis=2, keepdims=True))
    )


def _sums_inside(values: np.ndarray) -> np.ndarray:
    """For each place, the integral of the values that an edge there would enclose."""
    return _STEP * values.cumsum(axis=2)[..., :-1]
