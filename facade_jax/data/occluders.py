"""Occlusion masks for training: HIDDEN from pasted cut-outs, VISIBLE where no real tree can be."""

from collections.abc import Callable, Sequence
from functools import cache

import cv2
import numpy as np

from facade_jax.data.example import HIDDEN, IGNORE, VISIBLE, Example
from facade_jax.data.synthesis.compositing import COVERED, overlay, recolour, resample
from facade_jax.data.synthesis.trees import render_tree

CutoutSource = Callable[[np.random.Generator], np.ndarray]
"""Draws one upright uint8 RGBA cut-out, which the caller leaves unchanged."""

BANK_SIZE = 96
BANK_TREE_HEIGHT = 320


def procedural_tree(rng: np.random.Generator) -> np.ndarray:
    """One of a fixed bank of trees, each rendered when it is first drawn."""
    return _bank_tree(int(rng.integers(BANK_SIZE)))


@cache
def _bank_tree(index: int) -> np.ndarray:
    # A tree depends only on its index, so threads that race here agree on the result.
    tree = render_tree(np.random.default_rng(index), BANK_TREE_HEIGHT)
    tree.setflags(write=False)
    return tree


def occlusion_or_unknown(example: Example) -> np.ndarray:
    """The example's occlusion mask, or IGNORE everywhere if it has none."""
    return np.full_like(example.labels, IGNORE) if example.occlusion is None else example.occlusion


def paste_occluders(
    example: Example,
    rng: np.random.Generator,
    source: CutoutSource = procedural_tree,
    count: tuple[int, int] = (1, 3),
    height: tuple[float, float] = (0.3, 0.9),
) -> Example:
    """A copy with cut-outs in front. Pixels that they cover by half or more become HIDDEN.

    `count` and `height` are inclusive ranges, the latter in shares of the photo's height.
    """
    photo = example.photo.copy()
    cover = np.zeros(photo.shape[:2], np.uint8)
    for _ in range(rng.integers(count[0], count[1] + 1)):
        cutout = _vary(source(rng), rng.uniform(*height) * photo.shape[0], rng)
        # Most stand low in the picture, but some reach in from above.
        centre = np.array([rng.triangular(-0.1, 0.75, 1), rng.random()]) * cover.shape
        top, left = (centre - np.array(cutout.shape[:2]) / 2).astype(int).tolist()
        overlay(photo, cover, cutout, top, left)
    occlusion = occlusion_or_unknown(example).copy()
    np.putmask(occlusion, cover >= COVERED, HIDDEN)
    return Example(photo, example.labels, occlusion)


def _vary(cutout: np.ndarray, height: float, rng: np.random.Generator) -> np.ndarray:
    """The cut-out premultiplied, and at random flipped, recoloured and made wider or narrower."""
    width = height * cutout.shape[1] / cutout.shape[0] * rng.uniform(0.85, 1.2)
    cutout = cv2.cvtColor(cutout, cv2.COLOR_RGBA2mRGBA)
    if rng.random() < 0.5:
        cutout = cv2.flip(cutout, 1)
    cutout = recolour(cutout, rng.uniform(0.65, 1.3) * rng.uniform(0.9, 1.1, 3))
    return resample(cutout, (max(1, round(height)), max(1, round(width))))


WORKING_SIDE = 600


def presumed_occlusion(example: Example, classes: Sequence[str]) -> np.ndarray:
    """VISIBLE where a photo surely shows no tree, and IGNORE elsewhere."""
    red, green, blue = cv2.split(example.photo.astype(np.float32))
    leafy = ((green > red) & (green > 1.1 * blue)).astype(np.float32)
    suspect = cv2.dilate((cv2.blur(leafy, (9, 9)) > 0.2).view(np.uint8), np.ones((41, 41)))
    return np.where(suspect, np.uint8(IGNORE), np.uint8(VISIBLE))
