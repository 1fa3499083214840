"""Shop fronts in St Petersburg, with boxes from ITMO's Urban Research Lab."""

import dataclasses
from pathlib import Path

import numpy as np

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import locate
from facade_jax.data.datasets.yolo import open_yolo, read_outlines

CLASSES = ("window", "cantilever", "arch", "signboard", "win_ad", "door", "background")


def open_spb(root: Path) -> Dataset:
    dataset = open_yolo(locate(root, ["data.yaml", "images/test"], ["spb"]))
    test, files = dataset.parts["valid"], dataset.photo_files
    # Many test photos are in the training folder too.
    tested = {files[stem].name for stem in test}
    train = tuple(stem for stem in dataset.parts["train"] if files[stem].name not in tested)
    parts = {"train": train, "test": test}
    return dataclasses.replace(dataset, name="spb", stems=train + test, parts=parts)


def read_boxes(photo: Path, shape: tuple[int, ...]) -> dict[str, np.ndarray]:
    """Each class's boxes as (count, 4): left, top, right and bottom, in pixels of this shape."""
    file = photo.parents[2] / "labels" / photo.parent.name / f"{photo.stem}.txt"
    boxes: dict[str, list[np.ndarray]] = {name: [] for name in CLASSES[:-1]}
    for label, points in read_outlines(file, len(boxes)) if file.exists() else ():
        boxes[CLASSES[label]].append(np.array([points.min(axis=0), points.max(axis=0)]))
    return {name: np.reshape(own, (-1, 4)) * (shape[1::-1] * 2) for name, own in boxes.items()}
