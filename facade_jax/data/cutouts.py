"""Plants and cars to paste on photos: from RGBA files, or cut out of a labelled dataset."""

import functools
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageOps

from facade_jax.data.datasets import DATASET_NAMES, Dataset, open_dataset
from facade_jax.data.example import HIDDEN, Example
from facade_jax.data.occluders import (
    CutoutSource,
    has_leaf_colour,
    procedural_tree,
    solid_test_tree,
)
from facade_jax.data.splits import split_dataset
from facade_jax.errors import FacadeError
from facade_jax.imaging.image_files import images_under, open_image
from facade_jax.vocabulary import OCCLUDERS, classes_among, role_of

MIN_SHARE = 0.015
"""Of the photo. Smaller occluders would be too blurred once enlarged."""
MIN_LEAVES = 0.6
"""An outline with fewer leaves is a bare tree, with windows showing through."""
TRIES = 8
TREES = "trees"
TEST_EVERY = 4
"""Where the source has no test part of its own, every fourth photo or file is for testing."""
LONGEST_SIDE = 1024


def open_cutouts(name: str, for_test: bool = False) -> CutoutSource:
    """`name` is "trees", a folder of RGBA files, or DATASET=FOLDER. Tests get other objects."""
    if name == TREES:
        return solid_test_tree if for_test else procedural_tree
    kind, equals, root = name.partition("=")
    if not equals or Path(name).expanduser().is_dir():
        return _from_files(Path(name).expanduser(), for_test)
    dataset = open_dataset(kind, root)
    if set(dataset.parts) - {"train"}:
        split = split_dataset(dataset)
        return cutouts_of(split.test if for_test else split.train)
    return cutouts_of(dataset.subset(_part(list(dataset.stems), for_test, root)))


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


def _from_files(folder: Path, for_test: bool) -> CutoutSource:
    if not folder.is_dir():
        hint = f"{folder}=FOLDER" if str(folder) in DATASET_NAMES else "DATASET=FOLDER"
        raise FacadeError(f"{folder}: no such folder of cut-outs; or give {TREES}, or {hint}")
    files = list(images_under(folder))
    for file in files:
        with open_image(file) as image:
            if not image.has_transparency_data:
                raise FacadeError(f"{file}: a cut-out needs a transparent background")
    files, read = _part(files, for_test, folder), functools.lru_cache(256)(_read_cutout)
    return lambda rng: read(files[rng.integers(len(files))])


def _read_cutout(file: Path) -> np.ndarray:
    with open_image(file) as image:
        cutout = ImageOps.exif_transpose(image).convert("RGBA")
    if (box := cutout.getbbox()) is None:
        raise FacadeError(f"{file}: the cut-out is transparent throughout")
    cutout = cutout.crop(box)
    cutout.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return np.asarray(cutout)


def _part(items: list, for_test: bool, source: Path | str) -> list:
    if len(items) < 2:
        raise FacadeError(f"{source}: needs two images or more, since tests get their own cut-outs")
    return [item for at, item in enumerate(items) if (at % TEST_EVERY == 1) == for_test]
