"""The CMP Facade Database (Tyleček and Šára 2013): its base set, its extended set, or both."""

from functools import partial
from pathlib import Path

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import Pairs, files_by_stem, mask_dataset, pair_files
from facade_jax.data.held_out import parts_by_number
from facade_jax.imaging.masks.files import read_mask

CLASSES = (
    "background",
    "facade",
    "window",
    "door",
    "cornice",
    "sill",
    "balcony",
    "blind",
    "deco",
    "molding",
    "pillar",
    "shop",
)


def open_cmp(root: Path) -> Dataset:
    sets = [root / above / name for above in (".", "cmp") for name in ("base", "extended")]
    pairs: Pairs = {}
    for folder in list(filter(Path.is_dir, sets)) or [root]:
        pairs |= pair_files(files_by_stem(folder, {".jpg"}), files_by_stem(folder, {".png"}))
    read_labels = partial(read_mask, classes=CLASSES, first_id=1)
    return mask_dataset("cmp", CLASSES, pairs, read_labels, parts_by_number(pairs))
