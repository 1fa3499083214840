"""A photo's LabelMe shapes with the report's corrections drawn in, to train on."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from facade_jax.export.labelme import lies_in, shape_of
from facade_jax.facade.camera import project
from facade_jax.facade.corrections import Correction
from facade_jax.facade.layout import Box, Facade
from facade_jax.vocabulary import WALLS, WINDOWS, classes_among, role_of

UNLABELLED = "__ignore__"
type Shape = dict[str, Any]


def checked_shapes(
    shapes: Sequence[Shape],
    found: Sequence[Facade],
    now: Sequence[Facade],
    corrections: Mapping[int, Correction],
    classes: Sequence[str],
) -> list[Shape]:
    """A facade that nobody has vouched for, and whatever was cut off a wall, gets no label."""
    wall, window = (classes[classes_among(roles, classes)[0]] for roles in (WALLS, WINDOWS))
    kept, drawn = list(shapes), []
    for at, (before, facade) in enumerate(zip(found, now, strict=True)):
        if not facade.check.is_vouched_for:
            drawn.append(shape_of(UNLABELLED, np.array(before.photo_polygon)))
        elif correction := corrections.get(at):
            to_photo = functools.partial(project, np.linalg.inv(facade.from_photo))
            for area in (to_photo(Box(*box).corners) for box in correction.removed):
                kept = [x for x in kept if not _is_window_in(x, area)]
            for label, boxes in (
                (window, [Box(*box) for box in correction.added]),
                (wall, _strips(facade.wall, before.wall)),
                (UNLABELLED, _strips(before.wall, facade.wall)),
            ):
                drawn += [shape_of(label, to_photo(box.corners)) for box in boxes]
    return kept + drawn


def _is_window_in(shape: Shape, area: np.ndarray) -> bool:
    points = np.array(shape["points"], float)
    return role_of(shape["label"]) in WINDOWS and len(points) > 0 and lies_in(points, area)


def _strips(outer: Box, inner: Box) -> list[Box]:
    """What lies in one box and beyond a side of the other."""
    beyond = (
        outer._replace(right=inner.left),
        outer._replace(bottom=inner.top),
        outer._replace(left=inner.right),
        outer._replace(top=inner.bottom),
    )
    return [box for box in beyond if box.width > 0 and box.height > 0]
