"""Any set in the layout of Cityscapes (Cordts et al. 2016), with its 34 label ids or others."""

from functools import partial
from pathlib import Path

from facade_jax.data.classes import CLASSES_FILE, read_classes
from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import Pairs, locate, mask_dataset, pair_files
from facade_jax.data.datasets.polygons import with_occlusion
from facade_jax.data.masks import read_mask
from facade_jax.data.photos import images_under

CLASSES = (
    *("unlabeled", "ego vehicle", "rectification border", "out of roi", "static", "dynamic"),
    *("ground", "road", "sidewalk", "parking", "rail track", "building", "wall", "fence"),
    *("guard rail", "bridge", "tunnel", "pole", "polegroup", "traffic light", "traffic sign"),
    *("vegetation", "terrain", "sky", "person", "rider", "car", "truck", "bus", "caravan"),
    *("trailer", "train", "motorcycle", "bicycle"),
)
PARTS = {"train": "train", "default": "train", "val": "val", "valid": "val", "test": "test"}


def open_cityscapes(root: Path) -> Dataset:
    photos_root = locate(root, ["leftImg8bit"], ["imgsFine"]) / "leftImg8bit"
    is_own = (locate(root, ["gtFine"]) / CLASSES_FILE).exists()

    def files(folder: Path, ending: str) -> dict[str, Path]:
        found = images_under(folder)
        return {p.stem.removesuffix(ending): p for p in found if p.stem.endswith(ending)}

    pairs: Pairs = {}
    parts: dict[str, tuple[str, ...]] = {}
    for name, part in PARTS.items():
        if part == "test" and not is_own:  # The published one has no labels.
            continue
        labels = files(root / "gtFine" / name, "_gtFine_labelIds")
        if found := pair_files(files(photos_root / name, "_leftImg8bit"), labels):
            pairs |= found
            parts[part] = (*parts.get(part, ()), *sorted(found))
    classes = read_classes(root / CLASSES_FILE) if is_own else CLASSES
    read = partial(read_mask, classes=classes)
    return with_occlusion(mask_dataset("cityscapes", classes, pairs, read, parts))
