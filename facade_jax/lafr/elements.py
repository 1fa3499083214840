"""Facade elements as polygons with a class and a confidence."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import cv2
import numpy as np

from facade_jax.lafr.instances import Instances, stride_for
from facade_jax.lafr.runs import Runs
from facade_jax.lafr.sampling import Raster

_SHARES = (np.arange(5) + 0.5) / 5
"""Where each run is sampled."""
SEEN_BELOW, INFERRED_FROM = 0.1, 0.8
"""Of an element's hidden share."""


@dataclasses.dataclass(frozen=True, eq=False)
class Detection:
    class_name: str
    polygon: np.ndarray
    """float (corners, 2): x and y, clockwise. (0, 0) is the top left corner of the photo."""
    confidence: float
    """From 0 to 1: the mean probability of the class over the element's predicted pixels.

    Without probabilities it only rates the shape: the IoU of those pixels with their convex hull.
    """
    revised: bool
    """Whether the polygon is a fitted quadrilateral, and not the mask's own outline."""
    hidden_share: float = 0.0
    """From 0 to 1: how much of it lies under the occlusion mask."""

    @property
    def visibility(self) -> str:
        return visibility_of(self.hidden_share)

    def as_dict(self) -> dict[str, Any]:
        return {
            "class": self.class_name,
            "polygon": self.polygon.round(2).tolist(),
            "confidence": round(self.confidence, 4),
            "revised": self.revised,
            "visibility": self.visibility,
            "hidden_share": round(self.hidden_share, 4),
        }


def visibility_of(hidden_share: float) -> str:
    if hidden_share < SEEN_BELOW:
        return "seen"
    return "partly hidden" if hidden_share < INFERRED_FROM else "inferred"


def describe_elements(
    instances: Instances,
    quadrilaterals: Mapping[int, np.ndarray],
    classes: Sequence[str],
    probabilities: Raster | None,
    hidden: Raster | None,
    shape: tuple[int, ...],
) -> Iterator[Detection]:
    """Each instance as an element. `quadrilaterals` holds the corners of the revised ones."""
    size, runs = np.array(shape[::-1], np.float64), instances.runs
    if probabilities is not None:
        confidences = _means(instances, probabilities, instances.labels.take(runs.owners))
    hidden_shares = np.zeros(len(instances.labels))
    if hidden is not None:
        hidden_shares = _means(instances, hidden, None)
    order = np.argsort(runs.owners, kind="stable")
    runs, ends = runs.take(order), [0, *np.bincount(runs.owners).cumsum().tolist()]
    for index, label in enumerate(instances.labels.tolist()):
        revised = index in quadrilaterals
        if probabilities is None or not revised:
            own = Runs(*(field[ends[index] : ends[index + 1]] for field in runs))
            outline = _outline(own, instances.boxes[index])
        if probabilities is None:
            confidence = instances.areas[index] / cv2.contourArea(cv2.convexHull(outline))
        else:
            confidence = confidences[index]
        corners = quadrilaterals[index] if revised else _simplified(outline, stride_for(shape))
        polygon = np.minimum(np.maximum(corners, 0), size)
        yield Detection(
            classes[label], polygon, float(confidence), revised, float(hidden_shares[index])
        )


def _outline(runs: Runs, box: np.ndarray) -> np.ndarray:
    """int32 (points, 2): the pixel corners round a connected region, clockwise."""
    (left, top), (right, bottom) = box.tolist()
    width, height = right - left, bottom - top
    row = (runs.y - top) * width - left
    changes = np.zeros(2 * len(row) + 2, np.intp)
    changes[1:-1:2], changes[2::2], changes[-1] = row + runs.left, row + runs.right, width * height
    values = np.arange(len(changes) - 1, dtype=np.uint8) & 1
    region = values.repeat(changes[1:] - changes[:-1]).reshape(height, width)
    if (stride := stride_for(region.shape)) > 1:
        for axis, side in enumerate(region.shape):
            region = np.maximum.reduceat(region, np.arange(0, side, stride), axis)
    # Contours join pixel centres. Those of a doubled mask round to the corners of the original.
    doubled = cv2.resize(region, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    (contour,), _ = cv2.findContours(doubled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return ((contour[::-1, 0] + 1) // 2 * stride + box[0]).astype(np.int32)


def _simplified(outline: np.ndarray, most: float) -> np.ndarray:
    """The outline without the steps of its pixels, unless they are all that there is to it."""
    tolerance = min(most, cv2.contourArea(outline) / cv2.arcLength(outline, True) / 2)
    return cv2.approxPolyDP(outline, tolerance, True)[:, 0]


def _means(instances: Instances, raster: Raster, planes: np.ndarray | None) -> np.ndarray:
    """Over each instance, from a few points of each of its runs."""
    runs = instances.runs
    lengths = runs.right - runs.left
    x = runs.left[:, None] + lengths[:, None] * _SHARES
    y = (runs.y + 0.5).repeat(len(_SHARES)).reshape(x.shape)
    totals = raster.read(x, y, planes) @ np.ones(len(_SHARES)) * lengths
    return (np.bincount(runs.owners, totals) / len(_SHARES) / instances.areas).clip(0, 1)
