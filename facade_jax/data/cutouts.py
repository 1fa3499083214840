"""Real plants and cars, cut out of a labelled dataset to be pasted on other photos."""

import functools

import cv2
import numpy as np

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.example import HIDDEN, Example
from facade_jax.data.occluders import CutoutSource, has_leaf_colour, procedural_tree
from facade_jax.errors import FacadeError
from facade_jax.vocabulary import OCCLUDERS, classes_among, role_of

MIN_SHARE = 0.015
"""Of the photo. Smaller occluders would be too blurred once enlarged."""
MIN_LEAVES = 0.6
"""An outline with fewer leaves is a bare tree, with windows showing through."""
TRIES = 8


def cutouts_of(dataset: Dataset, with_trees: bool = False) -> CutoutSource:
    """Draws from the occluders of `dataset`, and `with_trees` a procedural tree as often."""
    if not classes_among(OCCLUDERS, dataset.classes):
        raise FacadeError(
            f"the {dataset.name} dataset has no class to cut out, such as car or tree"
        )

    @functools.lru_cache(1024)
    def found_in(stem: str) -> list[np.ndarray]:
        return _cut_out(dataset.example(stem), dataset.classes)

    def draw(rng: np.random.Generator) -> np.ndarray:
        for _ in range(TRIES * rng.integers(2) if with_trees else TRIES * len(dataset)):
            if found := found_in(dataset.stems[rng.integers(len(dataset))]):
                return found[rng.integers(len(found))]
        if not with_trees:
            raise FacadeError(f"the {dataset.name} dataset shows no large, solid occluder")
        return procedural_tree(rng)

    return draw


def _cut_out(example: Example, classes: tuple[str, ...]) -> list[np.ndarray]:
    cutouts = []
    for label in np.unique(example.labels[example.occlusion == HIDDEN]):
        mask = (example.labels == label).view(np.uint8)
        _, pieces, boxes, _ = cv2.connectedComponentsWithStats(mask)
        for piece, (left, top, width, height, area) in enumerate(boxes[1:], start=1):
            box = np.s_[top : top + height, left : left + width]
            photo, inside = example.photo[box], pieces[box] == piece
            if area < MIN_SHARE * mask.size:
                continue
            is_whole = left > 0 and left + width < mask.shape[1]
            is_leafy = has_leaf_colour(photo)[inside].mean() >= MIN_LEAVES
            if is_leafy if role_of(classes[label]) == "plant" else is_whole:
                cutouts.append(_as_cutout(photo, inside))
    return cutouts


def _as_cutout(photo: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """At least as tall as it is wide, so that a car is not enlarged to the height of a tree."""
    alpha = cv2.blur(inside.view(np.uint8) * 255, (3, 3), borderType=cv2.BORDER_CONSTANT)
    above = max(0, inside.shape[1] - inside.shape[0])
    return np.pad(np.dstack([photo, alpha]), ((above, 0), (0, 0), (0, 0)))
