"""A LabelMe file of a parse, for people to correct and to train on."""

import itertools
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facade_jax import lafr
from facade_jax.errors import FacadeError
from facade_jax.facade.edits import Outline
from facade_jax.facade.layout import Facade
from facade_jax.files import read_json, write_json
from facade_jax.lafr.instances import on_grid, stride_for
from facade_jax.vocabulary import ELEMENTS, classes_among

OUTLINE_PIXELS = 1 << 19
SMALLEST = 0.0005
"""Of the photo. A smaller region is not worth a shape."""


def write_labelme(path: Path, way: str, outlines: Sequence[Outline], size: Sequence[int]) -> None:
    """`way` leads from the file's folder to the photo, which has that height and width."""
    shapes = list(itertools.starmap(shape_of, outlines))
    photo = {"imagePath": way, "imageData": None, "imageHeight": size[0], "imageWidth": size[1]}
    write_json(path, {"version": "5.5.0", "flags": {}, "shapes": shapes, **photo}, indent=None)


def outlines_of(
    revision: lafr.Revision, classes: Sequence[str], parsed_again: Sequence[Facade], lap: float
) -> list[Outline]:
    """The file's shapes.

    A facade that was `parsed_again` from the front has the elements that were counted there. A
    panorama's `lap` is the width after which it repeats.
    """
    elements = [(element.class_name, element.polygon) for element in revision.elements]
    counted = []
    for facade, shift in itertools.product(parsed_again, sorted({-lap, 0, lap})):
        wall = np.add(facade.photo_polygon, (shift, 0))
        elements = [x for x in elements if not lies_in(x[1], wall)]
        for element in facade.elements:
            points = np.add(element.photo_polygon, (shift, 0))
            if points[:, 0].max() > 0 and points[:, 0].min() < revision.labels.shape[1]:
                counted.append((classes[classes_among([element.kind], classes)[0]], points))
    polygons = _surfaces(revision.labels, classes) + elements + counted
    return [(name, points.round(1)) for name, points in polygons if len(points) >= 3]


def lies_in(points: np.ndarray, area: np.ndarray) -> bool:
    """Whether their middle does."""
    return cv2.pointPolygonTest(area.astype(np.float32), points.mean(axis=0).tolist(), False) >= 0


def shape_of(label: str, points: np.ndarray) -> dict[str, Any]:
    shape = {"label": label, "points": points.round(1).tolist(), "group_id": None}
    return shape | {"shape_type": "polygon", "flags": {}}


def _surfaces(labels: np.ndarray, classes: Sequence[str]) -> list[tuple[str, np.ndarray]]:
    """Outer outlines, the largest first, so that each smaller shape fills a hole."""
    stride = stride_for(labels.shape, OUTLINE_PIXELS)
    coarse, found = on_grid(labels, stride), []
    for label in set(range(len(classes))) - set(classes_among(ELEMENTS, classes)):
        for outline in _outlines(coarse == label):
            points = ((outline[:, 0] + 0.5) * stride).clip(0, labels.shape[::-1])
            found.append((cv2.contourArea(outline), classes[label], points))
    return [(name, points) for _, name, points in sorted(found, key=lambda x: -x[0])]


def _outlines(mask: np.ndarray) -> Iterator[np.ndarray]:
    # A pixel larger all round, so that no gap opens between two simplified neighbours.
    grown = cv2.dilate(np.pad(mask.view(np.uint8), 1), np.ones((3, 3), np.uint8))
    contours, tree = cv2.findContours(
        grown, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE, offset=(-1, -1)
    )
    for index, contour in enumerate(contours):
        if tree[0, index, 3] < 0 and cv2.contourArea(contour) >= SMALLEST * mask.size:
            yield cv2.approxPolyDP(contour, 1, True)


def relinked(path: Path, way: str) -> bytes | None:
    """The file's new contents, if its photo is no longer where it says."""
    with suppress(FacadeError, KeyError, TypeError):  # Whoever opens a broken file names it.
        if (document := read_json(path))["imagePath"] != way:
            return json.dumps(document | {"imagePath": way}).encode()
    return None
