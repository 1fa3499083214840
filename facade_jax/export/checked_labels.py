"""A photo's LabelMe shapes with the report's corrections drawn in, to train on."""

import itertools
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from facade_jax.export.labelme import shape_of
from facade_jax.facade.camera import project
from facade_jax.facade.layout import Box, Facade
from facade_jax.vocabulary import WALLS, WINDOWS, classes_among, role_of

UNLABELLED = "__ignore__"
type Shape = dict[str, Any]


def checked_shapes(
    shapes: Sequence[Shape], found: Sequence[Facade], now: Sequence[Facade], classes: Sequence[str]
) -> list[Shape]:
    """A facade that nobody has vouched for, and whatever was cut off a wall, gets no label."""
    wall, window = (classes[classes_among(roles, classes)[0]] for roles in (WALLS, WINDOWS))
    kept, drawn = list(shapes), []
    for before, facade in zip(found, now, strict=True):
        to_photo = np.linalg.inv(facade.from_photo)
        if not facade.check.is_vouched_for:
            drawn.append(shape_of(UNLABELLED, np.array(before.photo_polygon)))
            continue
        old, new = (
            [x.photo_polygon for x in own.elements if x.kind == "window"]
            for own in (before, facade)
        )
        if "labels" in facade.check.corrected:  # The user's own shapes stay, unless removed since.
            areas, new = [x for x in old if x not in new], [x for x in new if x not in old]
        else:  # The windows that were counted may be those of a second parse.
            areas = [[*before.photo_polygon, *itertools.chain(*old)]]
        hulls = [cv2.convexHull(np.array(area, np.float32)) for area in areas]
        kept = [x for x in kept if not any(_is_window_in(x, hull) for hull in hulls)]
        drawn += [shape_of(window, np.array(polygon)) for polygon in new]
        for label, outer, inner in ((wall, facade, before), (UNLABELLED, before, facade)):
            strips = _strips(outer.wall, inner.wall)
            drawn += [shape_of(label, project(to_photo, x.corners)) for x in strips]
    return kept + drawn


def _is_window_in(shape: Shape, area: np.ndarray) -> bool:
    if role_of(shape["label"]) not in WINDOWS or not shape["points"]:
        return False
    return cv2.pointPolygonTest(area, np.mean(shape["points"], axis=0).tolist(), False) >= 0


def _strips(outer: Box, inner: Box) -> list[Box]:
    """What lies in one box and beyond a side of the other."""
    beyond = (
        outer._replace(right=inner.left),
        outer._replace(bottom=inner.top),
        outer._replace(left=inner.right),
        outer._replace(top=inner.bottom),
    )
    return [box for box in beyond if box.width > 0 and box.height > 0]
