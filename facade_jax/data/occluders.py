"""Occlusion masks for training: HIDDEN from pasted cut-outs, VISIBLE where no real tree can be."""

from collections.abc import Callable, Collection, Sequence
from functools import cache

import cv2
import numpy as np

from facade_jax.data.example import HIDDEN, VISIBLE, Example
from facade_jax.data.synthesis.blending import poisson_blend
from facade_jax.data.synthesis.compositing import COVERED, overlay, recolour
from facade_jax.data.synthesis.trees import render_tree
from facade_jax.imaging.classes import label_table
from facade_jax.imaging.scaling import resample, resize_mask, scaled_size
from facade_jax.vocabulary import IGNORE, OCCLUDERS, ORNATE, SURROUNDINGS, classes_among, role_of

CutoutSource = Callable[[np.random.Generator], np.ndarray]
"""Draws one upright uint8 RGBA cut-out, which the caller leaves unchanged."""

BANK_SIZE = 96
BANK_TREE_HEIGHT = 320
TRIES, TOLERANCE = 120, 0.02
"""For hiding a chosen share of a facade."""
TALLEST, WIDEST = 0.9, 0.55
"""Of a cut-out, as shares of the photo's height."""

# The tests for trees run at one photo size, to which the lengths in pixels below refer.
WORKING_SIDE = 600
MARGIN = 16
TWIG_SHARE = 0.3
DARK = 45


def procedural_tree(rng: np.random.Generator) -> np.ndarray:
    """One of a fixed bank of trees, each rendered when it is first drawn."""
    return _bank_tree(int(rng.integers(BANK_SIZE)))


def solid_test_tree(rng: np.random.Generator) -> np.ndarray:
    """A tree from beyond the bank that training draws on, with no gaps in its crown."""
    return _solid_tree(BANK_SIZE + int(rng.integers(BANK_SIZE)))


@cache
def _solid_tree(index: int) -> np.ndarray:
    tree = _bank_tree(index)
    alpha = cv2.extractChannel(tree, 3)
    closed = cv2.morphologyEx(
        alpha, cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (21, 21))
    )
    shade = np.multiply(cv2.mean(tree, alpha)[:3], 0.6)
    colours = shade + alpha[..., None] / 255 * (tree[..., :3] - shade)
    return np.dstack([colours, 255 * (closed >= COVERED)]).astype(np.uint8)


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
    height: tuple[float, float] = (0.4, 1.0),
) -> Example:
    """A copy with cut-outs in front. Pixels that they cover by half or more become HIDDEN.

    `count` and `height` are inclusive ranges, the latter in shares of the photo's height.
    """
    photo = example.photo.copy()
    cover = np.zeros(photo.shape[:2], np.uint8)
    for _ in range(rng.integers(count[0], count[1] + 1)):
        _paste_at_random(photo, cover, source(rng), rng.uniform(*height), rng)
    return _marked_hidden(example._replace(photo=photo), cover)


def facade_pixels(labels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    return (labels != IGNORE) & (is_any(labels, classes, SURROUNDINGS) == 0)


def hide_share(
    example: Example,
    classes: Sequence[str],
    rng: np.random.Generator,
    source: CutoutSource,
    share: tuple[float, float],
    blend: bool = True,
) -> tuple[Example, float]:
    """A copy with cut-outs blended in, and the share of its facade that they hide."""
    facade = facade_pixels(example.labels, classes)
    photo, cover, reached = cover_share(example.photo, facade, rng, source, share)
    photo = poisson_blend(photo, cover >= COVERED) if blend else photo
    return _marked_hidden(example._replace(photo=photo), cover), reached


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
    cover, area = np.zeros(facade.shape, np.uint8), int(np.count_nonzero(facade))
    wanted, reached, largest = rng.uniform(*share), 0.0, 1.0
    lowest, highest = max(share[0], wanted - TOLERANCE), min(share[1], wanted + TOLERANCE)
    for _ in range(TRIES if area else 0):
        if reached >= lowest:
            break
        cutout, trial = source(rng), (photo.copy(), cover.copy())
        height = min(TALLEST, WIDEST * cutout.shape[0] / cutout.shape[1])
        _paste_at_random(*trial, cutout, height * largest * rng.uniform(0.5, 1), rng)
        if (after := int(np.count_nonzero((trial[1] >= COVERED) & facade)) / area) <= highest:
            (photo, cover), reached = trial, after
        else:
            largest *= 0.8
    return photo, cover, reached


def _paste_at_random(
    photo: np.ndarray,
    cover: np.ndarray,
    cutout: np.ndarray,
    height: float,
    rng: np.random.Generator,
) -> None:
    """Changes `photo` and `cover`. `height` is a share of theirs."""
    cutout = _vary(cutout, height * photo.shape[0], rng)
    # Most stand low in the picture, but some reach in from above.
    centre = np.array([rng.triangular(-0.1, 0.75, 1), rng.random()]) * cover.shape
    top, left = (centre - np.array(cutout.shape[:2]) / 2).astype(int).tolist()
    overlay(photo, cover, cutout, top, left)


def _marked_hidden(example: Example, cover: np.ndarray) -> Example:
    occlusion = occlusion_or_unknown(example).copy()
    np.putmask(occlusion, cover >= COVERED, HIDDEN)
    return example._replace(occlusion=occlusion)


def without_labels_behind(example: Example, classes: Sequence[str]) -> Example:
    """Where trees or cars are a class, a pasted one must not be taught as the wall behind it."""
    if not classes_among(OCCLUDERS, classes):
        return example
    pasted = (example.occlusion == HIDDEN) & (is_any(example.labels, classes, OCCLUDERS) == 0)
    return example._replace(labels=np.where(pasted, np.uint8(IGNORE), example.labels))


def _vary(cutout: np.ndarray, height: float, rng: np.random.Generator) -> np.ndarray:
    """The cut-out premultiplied, and at random flipped, recoloured and made wider or narrower."""
    width = height * cutout.shape[1] / cutout.shape[0] * rng.uniform(0.85, 1.2)
    cutout = cv2.cvtColor(cutout, cv2.COLOR_RGBA2mRGBA)
    if rng.random() < 0.5:
        cutout = cv2.flip(cutout, 1)
    cutout = recolour(cutout, rng.uniform(0.65, 1.3) * rng.uniform(0.9, 1.1, 3))
    return resample(cutout, (max(1, round(height)), max(1, round(width))))


def presumed_occlusion(example: Example, classes: Sequence[str]) -> np.ndarray:
    """An occlusion mask for a photo whose trees are not labelled: VISIBLE or IGNORE.

    IGNORE covers, with a margin, all that might be a tree, and whatever has no label.
    """
    height, width = example.labels.shape
    size = scaled_size((height, width), WORKING_SIDE / max(height, width))
    photo = resample(example.photo, size)
    ornate = resize_mask(is_any(example.labels, classes, ORNATE), size)
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)

    suspect = has_leaf_colour(photo) | _has_twig_texture(grey, ornate) | _is_too_dark(grey)
    # A square, because OpenCV dilates by one in constant time a pixel.
    widened = cv2.dilate(suspect.view(np.uint8), np.ones((2 * MARGIN + 1,) * 2, np.uint8))
    unsafe = resize_mask(widened, (height, width))
    unsafe |= is_any(example.labels, classes, OCCLUDERS) | (example.labels == IGNORE)
    return np.where(unsafe, np.uint8(IGNORE), np.uint8(VISIBLE))


def is_any(labels: np.ndarray, classes: Sequence[str], roles: Collection[str]) -> np.ndarray:
    return cv2.LUT(labels, label_table([role_of(name) in roles for name in classes], 0))


def has_leaf_colour(photo: np.ndarray) -> np.ndarray:
    """Where a good part of the neighbourhood is between olive and deep green."""
    hsv = cv2.cvtColor(photo, cv2.COLOR_RGB2HSV)
    leafy = cv2.inRange(hsv, np.array([27, 40, 30]), np.array([85, 255, 255]))
    return cv2.blur(leafy, (11, 11)) > 0.25 * 255


def _has_twig_texture(grey: np.ndarray, ornate: np.ndarray) -> np.ndarray:
    """Where edges run every way, as those of twigs and of leaves of any colour do.

    A facade's edges are mostly level or upright. Ornate pixels give no evidence either way, so
    a railing is judged by the wall and the windows round it.
    """
    plain = (1 - ornate).astype(np.float32)
    across, down = (np.abs(cv2.Sobel(grey, cv2.CV_32F, *axis)) for axis in ((1, 0), (0, 1)))
    slanted = cv2.blur(np.minimum(across, down) * plain, (31, 31))
    strongest = cv2.blur(np.maximum(across, down) * plain, (31, 31))
    # The constant keeps the sensor noise of a blank wall or sky from counting as texture.
    return slanted > TWIG_SHARE * (strongest + 8)


def _is_too_dark(grey: np.ndarray) -> np.ndarray:
    """Where an area larger than a window shows too little colour or texture to judge by."""
    return cv2.blur(grey, (45, 45)) < DARK
