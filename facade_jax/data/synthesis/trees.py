"""Street trees: clumps of leaves in a lit crown, on branches that fork from one trunk."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from facade_jax.data.synthesis.canvas import Rgb
from facade_jax.data.synthesis.chance import pick, pick_colour
from facade_jax.errors import FacadeError
from facade_jax.imaging.scaling import resample

GREENS = [(104, 140, 62), (84, 118, 60), (128, 158, 66), (72, 98, 62), (126, 142, 88)]
SPRING = [(150, 172, 88), (132, 160, 92), (160, 168, 100)]
AUTUMN = [(168, 146, 58), (166, 112, 58), (134, 124, 56), (132, 88, 60)]
BARK = [(58, 50, 44), (44, 40, 38), (88, 78, 66)]
LEAF_ANGLES = 6


class Season(NamedTuple):
    palette: Sequence[Rgb]
    leaves_per_clump: int


SEASONS = [
    *[Season(GREENS, 60)] * 4,
    *[Season(GREENS, 30)] * 2,
    Season(AUTUMN, 50),
    Season(AUTUMN, 20),
    Season(SPRING, 14),
    Season(AUTUMN, 2),
]


def render_tree(rng: np.random.Generator, height: int) -> np.ndarray:
    """A tree as uint8 RGBA, `height` pixels tall, with its foot at the bottom centre."""
    if height < 1:
        raise FacadeError(f"a tree's height must be at least 1 pixel, not {height}")
    tree = draw_tree(rng, 2 * height)
    smooth = resample(tree, (height, tree.shape[1] // 2))
    return cv2.cvtColor(smooth, cv2.COLOR_mRGBA2RGBA)


def draw_tree(rng: np.random.Generator, height: int) -> np.ndarray:
    """The tree with hard edges, for callers that supersample. `height` does not change its shape.

    Lengths below are in tree heights, with x from the trunk, y up, and z towards the viewer.
    """
    season = pick(rng, SEASONS)
    crown_base, half_width = rng.uniform(0.2, 0.38), rng.uniform(0.2, 0.38)
    clumps, facing = _grow_crown(rng, crown_base, half_width)
    image = np.zeros((height, 2 * max(1, round((half_width + 0.1) * height)), 4), np.uint8)
    _draw_branches(image, rng, clumps, crown_base)
    _draw_leaves(image, rng, clumps, facing, season)
    return image


def _grow_crown(
    rng: np.random.Generator, base: float, half_width: float
) -> tuple[np.ndarray, np.ndarray]:
    """The centres of the leaf clumps, back to front, and the way that each one faces."""
    # Clumps gather on a few boughs, which gives the crown its lobes and its holes.
    boughs = _directions(rng, 26) * rng.uniform(0.45, 0.85, (26, 1))
    offsets = _directions(rng, 26 * 6)
    points = boughs.repeat(6, axis=0) + offsets * rng.uniform(0.1, 0.32, (26 * 6, 1))
    facing = 0.7 * points + 0.45 * offsets
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    points /= points.max(axis=0)
    taper = 1 - rng.uniform(0, 0.55) * (points[:, 1] + 1) / 2
    heights = base + (0.93 - base) * (points[:, 1] + 1) / 2
    clumps = np.stack([points[:, 0] * half_width * taper, heights, points[:, 2]], axis=1)
    order = np.argsort(clumps[:, 2])
    return clumps[order], facing[order]


def _directions(rng: np.random.Generator, count: int) -> np.ndarray:
    vectors = rng.standard_normal((count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _to_pixels(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    height, width = image.shape[:2]
    return (points * (height, -height) + (width / 2, height)).astype(np.int32)


def _draw_branches(
    image: np.ndarray, rng: np.random.Generator, clumps: np.ndarray, crown_base: float
) -> None:
    bark = (*pick_colour(rng, BARK), 255)
    girth = rng.uniform(0.016, 0.028)

    def draw(starts: np.ndarray, ends: np.ndarray, width: float) -> np.ndarray:
        """Branches that leave sideways and bend upwards. Returns points along them."""
        along = np.linspace(0, 1, 5)[:, None]
        reach = (ends - starts)[:, None]
        paths = starts[:, None] + reach * along ** np.array([0.85, 1.2])
        paths[:, 1:-1] += rng.normal(0, 0.004, (len(paths), 3, 2))
        thickness = max(1, round(width * len(image)))
        cv2.polylines(image, list(_to_pixels(image, paths)), False, bark, thickness)
        return paths[:, 1:].reshape(-1, 2)

    fork = np.array([[rng.normal(0, 0.008), crown_base + 0.08]])
    draw(np.zeros((1, 2)), fork, girth)
    tips = rng.permutation(clumps[:, :2])
    joints = draw(fork - rng.uniform(0, (0, 0.1), (5, 2)), tips[:5], 0.4 * girth)
    for ends, width in ((tips[5:30], 0.18 * girth), (tips[30:], 0.08 * girth)):
        # Each branch grows from the joint nearest to a spot below and inside its tip.
        spots = ends * (0.7, 1) - (0, 0.08)
        nearest = np.square(spots[:, None] - joints).sum(axis=2).argmin(axis=1)
        joints = draw(joints[nearest], ends, width)


def _draw_leaves(
    image: np.ndarray,
    rng: np.random.Generator,
    clumps: np.ndarray,
    facing: np.ndarray,
    season: Season,
) -> None:
    shape = len(clumps), season.leaves_per_clump
    scatter = rng.standard_normal((*shape, 2), np.float32).clip(-2.3, 2.3)
    spread = rng.uniform(0.7, 1.25, (len(clumps), 1, 1)) * (0.026, 0.019)
    centres = _to_pixels(image, (clumps[:, None, :2] + scatter * spread).reshape(-1, 2))

    # Light falls on the crown as a whole, on the top of each clump, and on single leaves.
    sun = np.array([rng.uniform(-0.5, 0.5), 0.7, 0.45])
    exposure = (facing @ sun)[:, None] + 0.3 * scatter[..., 1] + rng.normal(0, 0.36, shape)
    contrast = rng.uniform(0.38, 0.6)
    tones = np.linspace(-2, 2, 64)[:, None]
    leaf = np.array(pick_colour(rng, season.palette))
    # Lit leaves are yellower, and shaded ones bluer.
    ramp = leaf * np.maximum(0.74 + contrast * tones * (1.12, 1, 0.85), 0.2)
    ramp = np.column_stack([ramp.clip(0, 255), np.full(64, 255)]).astype(np.uint8)
    colours = ramp.view(np.uint32)[((exposure.ravel() + 2) * 16).clip(0, 63).astype(int), 0]

    height, width = image.shape[:2]
    stamps = _leaf_stamps(rng.uniform(0.006, 0.0105) * height, width)
    angles = rng.integers(LEAF_ANGLES, size=len(centres))
    pixels = (centres[:, 1] * width + centres[:, 0])[:, None] + stamps[angles]
    image.view(np.uint32).put(pixels, colours.repeat(stamps.shape[1]), mode="clip")


def _leaf_stamps(radius: float, row_length: int) -> np.ndarray:
    """For each angle, the flat offsets of the pixels in an oval leaf."""
    reach = int(radius) + 1
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    angles = np.arange(LEAF_ANGLES)[:, None] * np.pi / LEAF_ANGLES + 0.2
    along, across = x * np.cos(angles) + y * np.sin(angles), y * np.cos(angles) - x * np.sin(angles)
    area = max(1, round(np.pi * radius**2 / 2))
    return (y * row_length + x)[np.argsort(along**2 + 4 * across**2, axis=1)[:, :area]]
