"""The occluded copy of a dataset that `data occlude` writes."""

import dataclasses
from pathlib import Path

import numpy as np

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import locate, mask_dataset
from facade_jax.data.example import HIDDEN, Example
from facade_jax.data.occluders import presumed_occlusion
from facade_jax.files import expecting, read_json
from facade_jax.imaging.classes import CLASSES_FILE, read_classes
from facade_jax.imaging.masks.decoding import sample_of
from facade_jax.imaging.masks.files import read_hidden
from facade_jax.imaging.masks.reader import MaskReader

DESCRIPTION_FILE = "occluded.json"
PHOTOS, MASKS, OCCLUSION, CLEAN = "images", "masks", "occlusion", "clean"


def layer_file(root: Path, layer: str, stem: str) -> Path:
    return root / layer / f"{stem}.png"


def open_occluded(root: Path) -> Dataset:
    """It keeps the name of its source, so a model's training photos are still recognised."""
    path = locate(root, [DESCRIPTION_FILE]) / DESCRIPTION_FILE
    description, classes = read_json(path), read_classes(root / CLASSES_FILE)
    with expecting("a finished description; run `data occlude` again", path):
        name = str(description["dataset"])
        parts = {part: tuple(shares) for part, shares in description["hidden_shares"].items()}
    stems = [stem for members in parts.values() for stem in members]
    pairs = {s: (layer_file(root, PHOTOS, s), layer_file(root, MASKS, s)) for s in stems}
    reader = MaskReader(classes, sample_of([mask for _, mask in pairs.values()]))
    dataset = mask_dataset(name, classes, pairs, reader, parts)

    def read_example(stem: str) -> Example:
        example, file = dataset.read_example(stem), layer_file(root, OCCLUSION, stem)
        hidden = read_hidden(file, example.photo.shape)
        # The photo may show real trees too, which the mask does not.
        occlusion = np.where(hidden, np.uint8(HIDDEN), presumed_occlusion(example, classes))
        return example._replace(occlusion=occlusion)

    return dataclasses.replace(dataset, read_example=read_example)
