"""A user's own photos and classes, in any format of labels: the `folder` dataset."""

import dataclasses
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from facade_jax.data.classes import CLASSES_FILE, read_classes, read_colours
from facade_jax.data.datasets.cityscapes import open_cityscapes
from facade_jax.data.datasets.coco import is_coco, open_coco
from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import json_files, mask_dataset, pair_files
from facade_jax.data.datasets.labelme import labelme_dataset
from facade_jax.data.datasets.parts import with_listed_parts
from facade_jax.data.datasets.polygons import BACKGROUND, with_background, with_occlusion
from facade_jax.data.datasets.user_layout import Layout, survey_folder
from facade_jax.data.datasets.yolo import find_settings, open_yolo
from facade_jax.data.masks import decode_mask, read_mask
from facade_jax.errors import FacadeError
from facade_jax.progress import say
from facade_jax.vocabulary import class_key, role_of

_NAME = "folder"


def open_folder(root: Path) -> Dataset:
    """The kind of its labels follows from its files."""
    if (root / "gtFine").is_dir():
        dataset = open_cityscapes(root)
        if not (root / CLASSES_FILE).exists():
            say(f"{root} has no {CLASSES_FILE}, so its ids are taken for Cityscapes' own classes")
    elif layout := survey_folder(root):
        dataset = _open_masks(root, layout) if layout.masks else _open_labelme(root, layout)
        dataset = dataclasses.replace(dataset, parts=layout.parts(dataset.stems))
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


def _open_masks(root: Path, layout: Layout) -> Dataset:
    classes = _listed_classes(root, layout.masks.values())
    if classes is None:
        raise FacadeError(
            f"{root / CLASSES_FILE}: no such file; it must name the masks' ids from 0, "
            'such as ["wall", "window"]'
        )
    if len(classes) < 2:
        raise FacadeError(f"{root}: its {CLASSES_FILE} names one class; name every id from 0")
    colours = read_colours(_class_lists(root, layout.masks.values())[0])
    pairs = pair_files(layout.photos, layout.masks)
    dataset = mask_dataset(
        _NAME, classes, pairs, partial(read_mask, classes=classes, colours=colours)
    )
    if role_of(classes[0]) != "other" and _ids_start_at_one(layout.masks.values()):
        raise FacadeError(
            f"{root}: no mask has id 0, so either ids start at 1 or {classes[0]!r} never occurs; "
            f'let {CLASSES_FILE} call id 0 "{BACKGROUND}"'
        )
    return with_occlusion(dataset)


def _ids_start_at_one(masks: Iterable[Path]) -> bool:
    """Usually the first mask shows that they do not. A damaged one is named when it is read."""
    with suppress(FacadeError):
        return all(ids.ndim == 2 and ids.min() > 0 for ids, _ in map(decode_mask, masks))
    return False


def _open_labelme(root: Path, layout: Layout) -> Dataset:
    names = _listed_classes(root, layout.labelme.values())
    return labelme_dataset(_NAME, names and with_background(names), layout.labelme, layout.photos)


def _class_lists(root: Path, label_files: Iterable[Path]) -> list[Path]:
    """Those beside or above the label files."""
    folders = {root / above for path in label_files for above in path.relative_to(root).parents}
    return sorted(path for folder in folders if (path := folder / CLASSES_FILE).exists())


def _listed_classes(root: Path, label_files: Iterable[Path]) -> tuple[str, ...] | None:
    if not (lists := _class_lists(root, label_files)):
        return None
    classes = read_classes(lists[0])
    for other in lists[1:]:
        if list(map(class_key, read_classes(other))) != list(map(class_key, classes)):
            raise FacadeError(f"{lists[0]} and {other} differ; all labels need one list of classes")
    return classes
