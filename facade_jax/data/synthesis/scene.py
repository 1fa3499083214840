"""From a seed to a labelled photo of a street facade."""

import math

import cv2
import numpy as np

from facade_jax.data.example import HIDDEN, VISIBLE, Example
from facade_jax.data.synthesis.building import paint_building, paint_street
from facade_jax.data.synthesis.canvas import Canvas, Rect
from facade_jax.data.synthesis.chance import pick
from facade_jax.data.synthesis.compositing import COVERED, overlay, recolour
from facade_jax.data.synthesis.lighting import Light, choose_light, illuminate
from facade_jax.data.synthesis.plan import plan_building
from facade_jax.data.synthesis.style import choose_style
from facade_jax.data.synthesis.trees import draw_tree
from facade_jax.data.synthesis.viewpoint import choose_viewpoint
from facade_jax.errors import FacadeError
from facade_jax.imaging.scaling import resample

TREE_PROBABILITY = 0.6


def render_facade(seed: int, size: tuple[int, int] | None = None) -> Example:
    """A street facade, with labels that continue behind its trees and an exact occlusion mask.

    The seed alone decides the scene, which is stretched to `size` (height, width). Without a
    size it keeps its own proportions, at about 256 pixels on the long side.
    """
    if seed < 0:
        raise FacadeError(f"a facade's seed must not be negative, but is {seed}")
    if size is not None and min(size) < 1:
        raise FacadeError(f"a facade's height and width must be positive, not {size}")
    rng = np.random.default_rng(seed)
    plan, style, light = plan_building(rng), choose_style(rng), choose_light(rng)
    viewpoint = choose_viewpoint(rng, plan)
    extent = viewpoint.extent
    resolution = rng.uniform(240, 272) / max(extent.height, extent.width)
    size = size or (round(extent.height * resolution), round(extent.width * resolution))
    fine_size = _supersampled(size)

    canvas = Canvas(extent, fine_size)
    paint_street(canvas, plan, rng)
    paint_building(canvas, plan, rng, style, light)
    illuminate(canvas, rng, light)
    photo = viewpoint.view(canvas.photo, fine_size, cv2.INTER_LINEAR)
    labels = viewpoint.view(canvas.labels, size, cv2.INTER_NEAREST)

    cover = np.zeros(fine_size, np.uint8)
    if rng.random() < TREE_PROBABILITY:
        _plant_trees(photo, cover, rng, extent, light)
    hidden = resample(cover, size) >= COVERED
    occlusion = np.where(hidden, np.uint8(HIDDEN), np.uint8(VISIBLE))
    return Example(_add_grain(resample(photo, size), rng), labels, occlusion)


def _supersampled(size: tuple[int, int]) -> tuple[int, int]:
    """A whole multiple of the size, fine enough for railings and glazing bars."""
    height, width = (side * max(math.ceil(320 / side), 2 if side <= 1024 else 1) for side in size)
    return height, width


def _plant_trees(
    photo: np.ndarray, cover: np.ndarray, rng: np.random.Generator, extent: Rect, light: Light
) -> None:
    """Stands a row of trees at the kerb."""
    height, width = cover.shape
    stretch = (width / extent.width) / (height / extent.height)
    count = pick(rng, [1, 1, 2, 2, 3])
    for index in range(count):
        tree_height = height * min(rng.uniform(8, 16) / extent.height, 0.8)
        # Drawn no finer than its narrower direction needs, so a long strip stays cheap.
        tree = draw_tree(rng, round(tree_height * min(1, math.sqrt(stretch))))
        tree_width = tree_height * tree.shape[1] / tree.shape[0] * stretch
        tree = resample(
            recolour(tree, np.array(light.tint)), (round(tree_height), round(tree_width))
        )
        centre = width * (index + rng.uniform(0.1, 0.9)) / count
        foot = height * (extent.top + 0.5) / extent.height
        overlay(photo, cover, tree, round(foot - tree_height), round(centre - tree_width / 2))


def _add_grain(photo: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    grain = cv2.merge([rng.integers(0, 7, photo.shape[:2], np.uint8)] * 3)
    return cv2.addWeighted(photo, 1, grain, 1, -3)
