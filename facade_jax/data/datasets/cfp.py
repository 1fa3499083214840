"""CFP, the RTFP paper's street photos (Wang et al.): a folder of photos and LabelMe files."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import files_by_stem
from facade_jax.data.datasets.labelme import labelme_dataset
from facade_jax.data.datasets.parts import shuffled
from facade_jax.data.datasets.polygons import Shape

CLASSES = (
    "background",
    "building",
    "window",
    "sky",
    "roof",
    "door",
    "tree",
    "people",
    "car",
    "sign",
)
_PAINT_ORDER = (
    "background",
    "sky",
    "building",
    "roof",
    "door",
    "window",
    "tree",
    "people",
    "car",
    "sign",
)


def open_cfp(root: Path) -> Dataset:
    files = files_by_stem(root, {".json"})
    dataset = labelme_dataset("cfp", CLASSES, files, files_by_stem(root), _in_paint_order)
    return dataclasses.replace(dataset, parts=_parts(dataset.stems))


def _in_paint_order(outlines: list[Shape]) -> list[Shape]:
    return sorted(outlines, key=lambda outline: _PAINT_ORDER.index(CLASSES[outline.label]))


def _parts(stems: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The paper's 80/10/10 proportions, drawn from the names and not from the directory's order."""
    order = tuple(shuffled(stems, "cfp"))
    tenth = (len(order) + 5) // 10
    return {"train": order[2 * tenth :], "val": order[tenth : 2 * tenth], "test": order[:tenth]}
