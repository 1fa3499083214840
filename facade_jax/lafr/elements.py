"""Facade elements as polygons with a class and a confidence."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import cv2
import numpy as np

from facade_jax.lafr.instances import Instances
from facade_jax.lafr.sampling import Raster

_SAMPLES = 5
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
    hidden: np.ndarray | None,
    shape: tuple[int, ...],
    stride: int,
) -> Iterator[Detection]:
    """Each instance as an element. `quadrilaterals` holds the corners of the revised ones."""
    size = np.array(shape[::-1], np.float64)
    if probabilities is not None:
        confidences = _means(instances, probabilities, instances.labels)
    hidden_shares = np.zeros(len(instances.labels))
    if hidden is not None and hidden.any():
        only_plane = np.zeros_like(instances.labels)
        hidden_shares = _means(instances, Raster(hidden[..., None]), only_plane)
    for index, label in enumerate(instances.labels.tolist()):
        revised = index in quadrilaterals
        if probabilities is None or not revised:
            outline = _outline(instances.region(index))
        if probabilities is None:
            confidence = instances.areas[index] / cv2.contourArea(cv2.convexHull(outline))
        else:
            confidence = confidences[index]
        corners = (
            quadrilaterals[index] if revised else _simplified(outline) + instances.boxes[index, 0]
        )
        polygon = np.minimum(np.maximum(corners * stride, 0), size)
        yield Detection(
            classes[label], polygon, float(confidence), revised, float(hidden_shares[index])
        )


def _outline(region: np.ndarray) -> np.ndarray:
    """int32 (points, 2): the pixel corners round a connected region, clockwise."""
    # Contours join pixel centres. Those of a doubled mask round to the corners of the original.
    doubled = cv2.resize(region.view(np.uint8), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    (contour,), _ = cv2.findContours(doubled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return (contour[::-1, 0] + 1) // 2


def _simplified(outline: np.ndarray) -> np.ndarray:
    """The outline without the steps of its pixels, unless they are all that there is to it."""
    tolerance = min(1.0, cv2.contourArea(outline) / cv2.arcLength(outline, True) / 2)
    return cv2.approxPolyDP(outline, tolerance, True)[:, 0]


def _means(instances: Instances, raster: Raster, planes: np.ndarray) -> np.ndarray:
    """Of each instance's own plane, from a few points of each of its rows."""
    runs = instances.runs
    x = runs.x + runs.lengths * (np.arange(_SAMPLES)[:, None] + 0.5) / _SAMPLES
    points = np.stack(np.broadcast_arrays(x, runs.y + 0.5), axis=-1)
    values = raster.read(points, planes[runs.instances]).mean(axis=0)
    return np.clip(np.bincount(runs.instances, values * runs.lengths) / instances.areas, 0, 1)
