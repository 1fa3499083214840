"""COCO annotations: a polygon for each element, and a run-length mask for each other class."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as run_lengths

from facade_jax import lafr
from facade_jax.files import read_json, replacing, write_json
from facade_jax.imaging.results import GENERATOR
from facade_jax.vocabulary import ELEMENTS, classes_among


def write_part(path: Path, revision: lafr.Revision, classes: Sequence[str]) -> None:
    """One photo's share of the file, for `write_coco` to number and join."""
    annotations = [_of_element(x, classes.index(x.class_name) + 1) for x in revision.elements]
    by_column = cv2.transpose(revision.labels)  # The runs go down the columns.
    for label in sorted(set(range(len(classes))) - set(classes_among(ELEMENTS, classes))):
        if (mask := by_column == label).any():
            annotations.append(_of_mask(mask.view(np.uint8).T, label + 1))
    height, width = revision.labels.shape
    write_json(path, {"width": width, "height": height, "annotations": annotations}, indent=None)


def _of_element(element: lafr.Detection, category: int) -> dict[str, Any]:
    polygon = element.polygon.round(2)
    return {
        "category_id": category,
        "iscrowd": 0,
        "segmentation": [polygon.ravel().tolist()],
        "area": round(cv2.contourArea(polygon.astype(np.float32)), 2),
        "bbox": np.r_[polygon.min(axis=0), np.ptp(polygon, axis=0)].round(2).tolist(),
        "score": round(element.confidence, 4),
    }


def _of_mask(mask: np.ndarray, category: int) -> dict[str, Any]:
    """A polygon could not hold a wall's holes."""
    encoded = run_lengths.encode(mask)
    return {
        "category_id": category,
        "iscrowd": 1,
        "segmentation": {"size": encoded["size"], "counts": encoded["counts"].decode()},
        "area": int(run_lengths.area(encoded)),
        "bbox": run_lengths.toBbox(encoded).tolist(),
    }


def write_coco(path: Path, parts: dict[str, Path], classes: Sequence[str]) -> None:
    """`parts` are by the photo's file name. They are read one at a time, so memory stays flat."""
    images = []

    def annotations() -> Iterator[dict[str, Any]]:
        for number, (name, file) in enumerate(parts.items(), start=1):
            part = read_json(file)
            yield from ({"image_id": number} | own for own in part.pop("annotations"))
            images.append({"id": number, "file_name": name} | part)

    categories = [{"id": number, "name": name} for number, name in enumerate(classes, start=1)]
    info = {"description": f"Model-labelled by {GENERATOR}"}
    with replacing(path) as draft, draft.open("w") as file:
        file.write(f'{{"info": {json.dumps(info)}, "licenses": [], "annotations": [')
        for number, annotation in enumerate(annotations(), start=1):
            file.write("," * (number > 1) + "\n" + json.dumps({"id": number} | annotation))
        file.write(
            f'],\n"images": {json.dumps(images)},\n"categories": {json.dumps(categories)}}}\n'
        )
