"""Hiding a chosen share of a facade behind cut-outs, for occluded datasets and in training."""

from collections.abc import Sequence

import numpy as np

from facade_jax.data.example import Example
from facade_jax.data.occluders import CutoutSource, is_any, marked_hidden, paste_at_random
from facade_jax.data.synthesis.blending import poisson_blend
from facade_jax.data.synthesis.compositing import COVERED
from facade_jax.vocabulary import IGNORE, SURROUNDINGS

TRIES = 120
TALLEST, WIDEST = 0.9, 0.55
"""Of a cut-out, as shares of the photo's height."""
TOLERANCE = 0.02


def facade_pixels(labels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    return (labels != IGNORE) & (is_any(labels, classes, SURROUNDINGS) == 0)


def hidden_share(hidden: np.ndarray, facade: np.ndarray) -> float:
    return int(np.count_nonzero(hidden & facade)) / max(1, int(np.count_nonzero(facade)))


def hide_share(
    example: Example,
    classes: Sequence[str],
    rng: np.random.Generator,
    source: CutoutSource,
    share: tuple[float, float],
) -> tuple[Example, float]:
    """A copy with cut-outs blended in, and the share of its facade that they hide."""
    facade = facade_pixels(example.labels, classes)
    photo, cover, reached = cover_share(example.photo, facade, rng, source, share)
    blended = example._replace(photo=poisson_blend(photo, cover >= COVERED))
    return marked_hidden(blended, cover), reached


def cover_share(
    photo: np.ndarray,
    facade: np.ndarray,
    rng: np.random.Generator,
    source: CutoutSource,
    share: tuple[float, float],
) -> tuple[np.ndarray, np.ndarray, float]:
    """The photo behind cut-outs, their opacity, and the share of the mask `facade` that they hide.

    That is drawn evenly from the range `share`. Only very sparse cut-outs fall short of it.
    """
    cover = np.zeros(facade.shape, np.uint8)
    wanted, reached, largest = rng.uniform(*share), 0.0, 1.0
    lowest, highest = max(share[0], wanted - TOLERANCE), min(share[1], wanted + TOLERANCE)
    for _ in range(TRIES * facade.any()):
        if reached >= lowest:
            break
        cutout, trial = source(rng), (photo.copy(), cover.copy())
        height = min(TALLEST, WIDEST * cutout.shape[0] / cutout.shape[1])
        paste_at_random(*trial, cutout, height * largest * rng.uniform(0.5, 1), rng)
        if (after := hidden_share(trial[1] >= COVERED, facade)) <= highest:
            (photo, cover), reached = trial, after
        else:
            largest *= 0.8
    return photo, cover, reached
