"""Standing a piece of a facade in the open. Without this, all that is unfamiliar becomes wall."""

from collections.abc import Sequence

import numpy as np

from facade_jax.data.example import VISIBLE, Example
from facade_jax.data.occluders import CutoutSource, occlusion_or_unknown, paste_occluders
from facade_jax.data.synthesis.landscape import render_landscape
from facade_jax.vocabulary import IGNORE

EMPTY = 0.25
"""The share of landscapes that get no building."""


def in_scenery(
    piece: Example, classes: Sequence[str], rng: np.random.Generator, cutouts: CutoutSource
) -> Example:
    """Part of the example in a landscape, which is labelled if "sky" and "other" are classes."""
    height, width = size = piece.labels.shape[0], piece.labels.shape[1]
    is_empty = rng.random() < EMPTY
    foot = round(height * rng.uniform(0.6, 0.95))
    horizon = height * rng.uniform(-0.3, 1.3) if is_empty else foot * rng.uniform(0.8, 1)
    photo, is_sky = render_landscape(rng, size, horizon)
    sky, other = (np.uint8(classes.index(n) if n in classes else IGNORE) for n in ("sky", "other"))
    # HSLU counts some lawns as vegetation, and so as occluders.
    occlusion = np.where(is_sky, np.uint8(VISIBLE), np.uint8(IGNORE))
    scene = Example(photo, np.where(is_sky, sky, other), occlusion)
    if rng.random() < 0.5:
        scene = paste_occluders(scene, rng, cutouts, count=(1, 2), height=(0.2, 0.7))
    if is_empty:
        return scene

    left, right = (round(width * max(0, rng.uniform(-0.4, 0.4))) for _ in range(2))
    columns, rise = slice(left, width - right), round(foot * rng.uniform(0.45, 1))
    # The piece's own foot or its own top, so that some buildings keep a door and some a roof.
    start = 0 if rng.random() < 0.5 else height - rise
    layers = zip(scene, (piece.photo, piece.labels, occlusion_or_unknown(piece)), strict=True)
    for behind, building in layers:
        behind[foot - rise : foot, columns] = building[start : start + rise, columns]  # type: ignore[index]
    return scene
