"""Any set in the layout of Cityscapes (Cordts et al. 2016), with its 34 label ids or others."""

from functools import partial
from pathlib import Path

from facade_jax.data.classes import read_classes
from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import Pairs, locate, mask_dataset, pair_files
from facade_jax.data.datasets.polygons import with_occlusion
from facade_jax.data.masks import CLASSES_FILE, read_mask
from facade_jax.data.photos import images_under

CLASSES = (
    *("unlabeled", "ego vehicle", "rectification border", "out of roi", "static", "dynamic"),
    *("ground", "road", "sidewalk", "parking", "rail track", "building", "wall", "fence"),
    *("guard rail", "bridge", "tunnel", "pole", "polegroup", "traffic light", "traffic sign"),
    *("vegetation", "terrain", "sky", "person", "rider", "car", "truck", "bus", "caravan"),
    *("trailer", "train", "motorcycle", "bicycle"),
)
PARTS = ("train", "val")
"""The published test part has no labels."""


def open_cityscapes(root: Path) -> Dataset:
    locate(root, ["leftImg8bit", "gtFine"])

    def files(folder: str, part: str, ending: str) -> dict[str, Path]:
        found = images_under(root / folder / part)
        return {p.stem.removesuffix(ending): p for p in found if p.stem.endswith(ending)}

    pairs: Pairs = {}
    parts = {}
    for part in PARTS:
        photos = files("leftImg8bit", part, "_leftImg8bit")
        if found := pair_files(photos, files("gtFine", part, "_gtFine_labelIds")):
            pairs |= found
            parts[part] = tuple(sorted(found))
    classes = read_classes(root / CLASSES_FILE) if (root / CLASSES_FILE).exists() else CLASSES
    read = partial(read_mask, classes=classes)
    return with_occlusion(mask_dataset("cityscapes", classes, pairs, read, parts))
