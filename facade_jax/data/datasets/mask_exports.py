"""Masks in the layouts of Pascal VOC (CVAT's "Segmentation mask") and of CamVid."""

from pathlib import Path

from facade_jax.data.datasets.folders import Pairs, locate, pair_files
from facade_jax.data.datasets.parts import part_named
from facade_jax.imaging.image_files import images_under
from facade_jax.imaging.masks.folder import VOC_MASKS


def exported_masks(root: Path) -> tuple[Pairs, dict[str, str]] | None:
    """The files and the part of each stem, or None if the folder has neither layout."""
    if (root / VOC_MASKS).is_dir():
        photos = _images(locate(root, ["JPEGImages"]) / "JPEGImages")
        # VOC keeps the photos of its other tasks in the same folder. Its lists say which count.
        is_listed = (root / "ImageSets/Segmentation").is_dir()
        pairs = pair_files(photos, _images(root / VOC_MASKS), photos if is_listed else ())
        return pairs, dict.fromkeys(pairs, "train")
    pairs, part_of = {}, {}
    for masks in sorted(root.glob("?*annot/")):
        name = masks.name.removesuffix("annot")
        for stem, pair in pair_files(_images(root / name), _images(masks)).items():
            key = f"{name}/{stem}" if stem in pairs else stem
            pairs[key], part_of[key] = pair, part_named(name) or "train"
    return (pairs, part_of) if pairs else None


def _images(folder: Path) -> dict[str, Path]:
    return {x.relative_to(folder).with_suffix("").as_posix(): x for x in images_under(folder)}
