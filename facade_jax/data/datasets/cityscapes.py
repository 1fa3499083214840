"""Any set in the layout of Cityscapes (Cordts et al. 2016), with its 34 label ids or others."""

from pathlib import Path

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import Pairs, locate, mask_dataset, pair_files
from facade_jax.data.datasets.parts import part_named
from facade_jax.data.datasets.polygons import with_occlusion
from facade_jax.imaging.classes import class_file, read_classes
from facade_jax.imaging.image_files import images_under
from facade_jax.imaging.masks.decoding import sample_of
from facade_jax.imaging.masks.reader import MaskReader

CLASSES = (
    *("unlabeled", "ego vehicle", "rectification border", "out of roi", "static", "dynamic"),
    *("ground", "road", "sidewalk", "parking", "rail track", "building", "wall", "fence"),
    *("guard rail", "bridge", "tunnel", "pole", "polegroup", "traffic light", "traffic sign"),
    *("vegetation", "terrain", "sky", "person", "rider", "car", "truck", "bus", "caravan"),
    *("trailer", "train", "motorcycle", "bicycle"),
)


def open_cityscapes(root: Path) -> Dataset:
    photos_root = locate(root, ["leftImg8bit"], ["imgsFine"]) / "leftImg8bit"
    listed = class_file(locate(root, ["gtFine"]))

    def files(folder: Path, ending: str) -> dict[str, Path]:
        found = images_under(folder)
        return {p.stem.removesuffix(ending): p for p in found if p.stem.endswith(ending)}

    pairs: Pairs = {}
    parts: dict[str, tuple[str, ...]] = {}
    # CVAT names the folders after a project's subsets, in any spelling.
    for name in sorted(folder.name for folder in root.glob("gtFine/[!.]*/")):
        part = part_named(name) or "train"
        if not listed and name in ("test", "train_extra"):  # The published ones have no labels.
            continue
        labels = files(root / "gtFine" / name, "_gtFine_labelIds")
        if found := pair_files(files(photos_root / name, "_leftImg8bit"), labels):
            pairs |= found
            parts[part] = (*parts.get(part, ()), *sorted(found))
    classes = read_classes(listed) if listed else CLASSES
    read = MaskReader(classes, sample_of([mask for _, mask in pairs.values()]))
    return with_occlusion(mask_dataset("cityscapes", classes, pairs, read, parts))
