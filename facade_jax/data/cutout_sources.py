"""The cut-outs that a user names, in two parts that share no object."""

import functools
from pathlib import Path

import numpy as np
from PIL import ImageOps

from facade_jax.data.cutouts import cutouts_of
from facade_jax.data.datasets import DATASET_NAMES, open_dataset
from facade_jax.data.occluders import CutoutSource, procedural_tree, solid_test_tree
from facade_jax.data.splits import split_dataset
from facade_jax.errors import FacadeError
from facade_jax.imaging.image_files import images_under, open_image

TREES = "trees"
TEST_EVERY = 4
"""Where the source has no test part of its own, every fourth photo or file is for testing."""
LONGEST_SIDE = 1024


def open_cutouts(name: str, for_test: bool = False) -> CutoutSource:
    """`name` is "trees", a folder of RGBA files, or DATASET=FOLDER."""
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
