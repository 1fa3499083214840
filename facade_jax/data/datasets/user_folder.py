"""A user's own photos and classes, labelled with masks or in LabelMe: the `folder` dataset."""

import dataclasses
import difflib
import logging
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from facade_jax.data.classes import checked_classes, class_key, read_classes
from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import mask_dataset, pair_files
from facade_jax.data.datasets.labelme import (
    Annotation,
    labelled_classes,
    labelme_dataset,
    read_labelme,
)
from facade_jax.data.datasets.polygons import back_to_front, with_background, with_occlusion
from facade_jax.data.datasets.user_layout import Layout, survey_folder
from facade_jax.data.masks import CLASSES_FILE, read_mask
from facade_jax.errors import FacadeError

_NAME = "folder"


def open_folder(root: Path) -> Dataset:
    layout = survey_folder(root)
    dataset = _open_masks(root, layout) if layout.masks else _open_labelme(root, layout)
    return dataclasses.replace(dataset, parts=layout.parts(dataset.stems))


def _open_masks(root: Path, layout: Layout) -> Dataset:
    classes = _listed_classes(root, layout.masks.values())
    if classes is None:
        raise FacadeError(
            f"{root / CLASSES_FILE}: no such file; it must name the masks' ids from 0, "
            'such as ["wall", "window"]'
        )
    if len(classes) < 2:
        raise FacadeError(f"{root}: its {CLASSES_FILE} names one class; name every id from 0")
    pairs = pair_files(layout.photos, layout.masks)
    return with_occlusion(mask_dataset(_NAME, classes, pairs, partial(read_mask, classes=classes)))


def _open_labelme(root: Path, layout: Layout) -> Dataset:
    annotations = {stem: read_labelme(path) for stem, path in layout.labelme.items()}
    names = _listed_classes(root, layout.labelme.values()) or _found_classes(root, annotations)
    classes = with_background(names)
    order = partial(back_to_front, classes=classes)
    return labelme_dataset(_NAME, classes, annotations, layout.photos, order)


def _listed_classes(root: Path, label_files: Iterable[Path]) -> tuple[str, ...] | None:
    """What the class lists beside or above the label files say, if there are any."""
    folders = {root / above for path in label_files for above in path.relative_to(root).parents}
    lists = sorted(path for folder in folders if (path := folder / CLASSES_FILE).exists())
    if not lists:
        return None
    classes = read_classes(lists[0])
    for other in lists[1:]:
        if list(map(class_key, read_classes(other))) != list(map(class_key, classes)):
            raise FacadeError(f"{lists[0]} and {other} differ; all labels need one list of classes")
    return classes


def _found_classes(root: Path, annotations: Mapping[str, Annotation]) -> tuple[str, ...]:
    first_use = labelled_classes(annotations.values())
    names = sorted(first_use)
    if not names:
        raise FacadeError(f"{root}: its LabelMe files hold no polygon, rectangle or circle")
    # A slip of the keyboard would otherwise become a class without anyone's noticing.
    for index, name in enumerate(names):
        for like in difflib.get_close_matches(name, names[:index], n=1, cutoff=0.85):
            message = "%r (in %s) and %r (in %s) are read as two classes; is one misspelt?"
            logging.getLogger(__name__).warning(
                message, like, first_use[like], name, first_use[name]
            )
    return checked_classes(names, root)
