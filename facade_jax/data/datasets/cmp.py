"""The CMP Facade Database (Tyleček and Šára 2013): its base set, its extended set, or both."""

import re
from functools import partial
from pathlib import Path

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import Pairs, files_by_stem, mask_dataset, pair_files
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
    parts = {
        "train": tuple(stem for stem in pairs if not _is_test(stem)),
        "test": tuple(filter(_is_test, pairs)),
    }
    read_labels = partial(read_mask, classes=CLASSES, first_id=1)
    return mask_dataset("cmp", CLASSES, pairs, read_labels, parts)


def _is_test(stem: str) -> bool:
    """CMP publishes no split, so the photos whose number divides by 5 are held out."""
    return re.search("[05]$", stem) is not None
