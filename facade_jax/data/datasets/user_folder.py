"""A user's own photos and classes, in any format of labels: the `folder` dataset."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from facade_jax.data.datasets.cityscapes import open_cityscapes
from facade_jax.data.datasets.coco import is_coco, open_coco
from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import Pairs, json_files, mask_dataset, pair_files
from facade_jax.data.datasets.labelme import labelme_dataset
from facade_jax.data.datasets.parts import grouped, with_listed_parts
from facade_jax.data.datasets.polygons import with_background, with_occlusion
from facade_jax.data.datasets.user_files import find_files
from facade_jax.data.datasets.yolo import find_settings, open_yolo
from facade_jax.errors import FacadeError, name_some
from facade_jax.imaging.classes import CLASSES_FILE, class_file, read_classes, read_colours
from facade_jax.imaging.masks.decoding import sample_of
from facade_jax.imaging.masks.reader import MaskReader
from facade_jax.progress import warn
from facade_jax.vocabulary import class_key, role_of

_NAME = "folder"


def open_folder(root: Path) -> Dataset:
    """The kind of its labels follows from its files."""
    if (root / "gtFine").is_dir():
        dataset = open_cityscapes(root)
        if not class_file(root):
            warn(f"{root} has no {CLASSES_FILE}, so its ids are taken for Cityscapes' own classes")
    elif files := find_files(root):
        if files.labelme:
            names = _listed_classes(root, files.labelme.values())[0]
            classes = with_background(names) if names else None
            dataset = labelme_dataset(_NAME, classes, files.labelme, files.photos)
        else:
            dataset = _open_masks(root, pair_files(files.photos, files.masks))
        dataset = dataclasses.replace(dataset, parts=grouped(files.part_of, dataset.stems))
        dataset = with_listed_parts(dataset, root)
    elif find_settings(root):
        dataset = open_yolo(root)
    elif any(map(is_coco, json_files(root))):
        dataset = open_coco(root)
    else:
        raise FacadeError(
            f"{root}: found no labels; expected images/STEM.jpg with masks/STEM.png, LabelMe's "
            "STEM.json beside each photo, a COCO file, YOLO's data.yaml, or Cityscapes' gtFine/"
        )
    return dataclasses.replace(dataset, name=_NAME)


def _open_masks(root: Path, pairs: Pairs) -> Dataset:
    masks = [mask for _, mask in pairs.values()]
    classes, colours = _listed_classes(root, masks)
    if not classes:
        raise FacadeError(
            f"{root / CLASSES_FILE}: no such file; it must name the masks' ids from 0, "
            'such as ["wall", "window"]'
        )
    if len(classes) < 2:
        raise FacadeError(f"{root}: its {CLASSES_FILE} names one class; name every id from 0")
    reader = MaskReader(classes, sample_of(masks), colours)
    dataset = mask_dataset(_NAME, classes, pairs, reader)
    if role_of(classes[0]) != "other":
        reader.check_first_id(masks, root)
    return with_occlusion(dataclasses.replace(dataset, colours=colours))


def _listed_classes(
    root: Path, label_files: Iterable[Path]
) -> tuple[tuple[str, ...], np.ndarray | None]:
    """The names and colours in the class files beside or above the label files."""
    beside = {path.parent for path in label_files}
    folders = {root, *beside} | {root / x for at in beside for x in at.relative_to(root).parents}
    if not (lists := sorted(filter(None, map(class_file, folders)))):
        return (), None
    classes = read_classes(lists[0])
    for other in lists[1:]:
        if list(map(class_key, read_classes(other))) != list(map(class_key, classes)):
            raise FacadeError(f"{lists[0]} and {other} differ; all labels need one list of classes")
    declared = {path: x for path in lists if (x := read_colours(path)) is not None}
    if len({colours.tobytes() for colours in declared.values()}) > 1:
        raise FacadeError(f"{name_some(declared)} differ; all masks need one set of colours")
    return classes, next(iter(declared.values()), None)
