"""Reading a TFDS dataset that is already on disk: one of our builds, or anyone's.

Images are taken as bytes and decoded here, because TFDS would turn a palette mask into colours.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.unlabelled import unlabelled_example
from facade_jax.data.example import Example
from facade_jax.data.tfds.library import import_tfds
from facade_jax.data.tfds.records import RawDataset, RawExample
from facade_jax.errors import FacadeError
from facade_jax.imaging.classes import CLASSES_FILE, checked_classes, read_classes
from facade_jax.imaging.image_files import open_image, pixels_of, read_photo
from facade_jax.imaging.masks.decoding import Mask, decode_mask, narrowed
from facade_jax.imaging.masks.files import check_same_size
from facade_jax.imaging.masks.reader import MaskReader
from facade_jax.progress import tracked
from facade_jax.vocabulary import IGNORE

_PHOTO_KEYS = ("image", "image_left", "photo")
_MASK_KEY = re.compile("mask|segment|label|annotation")


def open_tfds(name: str, root: Path | str | None, with_labels: bool = True) -> Dataset:
    """`name` is NAME[/config][:version], and `root` is TFDS's data_dir. Nothing is downloaded."""
    records = RawDataset(name, root)
    photo_key = _photo_key(records)
    mask_key = _mask_key(records, photo_key) if with_labels else None
    classes = _classes(records, mask_key) if mask_key else ()
    if mask_key and not records.are_ours:
        sample = records.stems[:: len(records.stems) // 32 + 1]
        reader = MaskReader(classes, (_mask(records.read(stem), mask_key) for stem in sample))

    def labels_of(record: RawExample) -> np.ndarray:
        assert mask_key is not None
        if records.are_ours:
            return _stored_values(record, mask_key)
        return reader.labels(_mask(record, mask_key))

    def read_example(stem: str) -> Example:
        record = records.read(stem)
        stored = record.values[photo_key]
        photo = (
            read_photo(record.source, stored) if isinstance(stored, bytes) else pixels_of(stored)
        )
        if mask_key is None:
            return unlabelled_example(photo)
        labels = labels_of(record)
        check_same_size(repr(photo_key), photo.shape, record.source, labels.shape)
        if records.are_ours and "occlusion" in record.values:
            return Example(photo, labels, _stored_values(record, "occlusion"))
        return Example(photo, labels)

    read_labels = (lambda stem: labels_of(records.read(stem))) if mask_key else None
    return Dataset(records.name, classes, records.stems, read_example, read_labels, records.parts)


def _stored_values(record: RawExample, key: str) -> np.ndarray:
    with open_image(record.source, record.values[key]) as image:
        return np.array(image)


def _mask(record: RawExample, key: str) -> Mask:
    stored = record.values[key]
    if isinstance(stored, bytes):
        return decode_mask(record.source, stored)
    ids = narrowed(np.asarray(stored, np.int64))
    return Mask(record.source, ids[..., 0] if ids.shape[2:] == (1,) else ids)


def _pictures(records: RawDataset) -> dict[str, Any]:
    """The features that hold whole numbers for each pixel."""
    return {
        key: feature
        for key, feature in records.features.items()
        if isinstance(feature, import_tfds().features.Image | import_tfds().features.Tensor)
        and len(feature.shape) in (2, 3)
        and np.dtype(feature.np_dtype).kind in "iub"
    }


def _photo_key(records: RawDataset) -> str:
    pictures = _pictures(records)
    named = [key for key in _PHOTO_KEYS if key in pictures]
    keys = named[:1] or [key for key in pictures if not _MASK_KEY.search(key)]
    if len(keys) != 1:
        raise FacadeError(
            f"{records.folder}: cannot tell which feature is the photo, of "
            f"{', '.join(records.features)}; it should be called image"
        )
    return keys[0]


def _mask_key(records: RawDataset, photo_key: str) -> str | None:
    others = {key: feature for key, feature in _pictures(records).items() if key != photo_key}
    labelled = [key for key, feature in others.items() if hasattr(feature, "names")]
    keys = ["mask"] if "mask" in others else labelled or list(filter(_MASK_KEY.search, others))
    if len(keys) > 1:
        raise FacadeError(f"{records.folder}: any of {', '.join(keys)} could be the mask")
    return keys[0] if keys else None


def _classes(records: RawDataset, mask_key: str) -> tuple[str, ...]:
    """Names from a classes.json beside the records, or from the feature, or else the ids."""
    if (records.folder / CLASSES_FILE).exists():
        return read_classes(records.folder / CLASSES_FILE)
    feature = records.features[mask_key]
    if getattr(feature, "num_classes", None):
        return checked_classes(list(feature.names), records.folder)

    last_id, has_white = 0, False
    for stem in tracked("counting classes", records.stems, "mask"):
        mask = _mask(records.read(stem), mask_key)
        ids = mask.shown() if mask.palette is None else mask.pixels
        if ids.ndim == 3:
            remedy = f"add a {CLASSES_FILE} of their classes"
            raise FacadeError(f"{records.folder}: its masks hold colours; {remedy}")
        last_id = max(last_id, int(ids.max(initial=0, where=ids < IGNORE)))
        has_white |= bool((ids == IGNORE).any())
    return tuple(str(index) for index in range(max(last_id, has_white) + 1))
