"""The eTRIMS image database (Korč and Förstner 2009), in its 8 classes. It is for scoring only."""

from functools import partial
from pathlib import Path

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import files_by_stem, locate, mask_dataset, pair_files
from facade_jax.data.datasets.polygons import with_occlusion
from facade_jax.imaging.masks.files import read_mask

CLASSES = ("building", "car", "door", "pavement", "road", "sky", "vegetation", "window")
_PHOTOS, _MASKS = "images/08_etrims-ds", "annotations/08_etrims-ds"


def open_etrims(root: Path) -> Dataset:
    root = locate(root, [_PHOTOS, _MASKS], ["etrims", "etrims-db_v1"])
    pairs = pair_files(files_by_stem(root / _PHOTOS), files_by_stem(root / _MASKS, {".png"}))
    read_labels = partial(read_mask, classes=CLASSES, first_id=1)
    parts = {"train": (), "test": tuple(pairs)}
    return with_occlusion(mask_dataset("etrims", CLASSES, pairs, read_labels, parts))
