"""Outdoor scenes from the Stanford Background Dataset (Gould, Fulton and Koller 2009), as PNGs."""

from functools import partial
from pathlib import Path

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import files_by_stem, locate, mask_dataset, pair_files
from facade_jax.data.held_out import parts_by_number
from facade_jax.imaging.masks.files import read_mask

CLASSES = ("sky", "tree", "road", "grass", "water", "building", "mountain", "object")


def open_stanford(root: Path) -> Dataset:
    root = locate(root, ["images", "masks"], ["stanford"])
    pairs = pair_files(files_by_stem(root / "images"), files_by_stem(root / "masks", {".png"}))
    read_labels = partial(read_mask, classes=CLASSES)
    return mask_dataset("stanford", CLASSES, pairs, read_labels, parts_by_number(pairs))
