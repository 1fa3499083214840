"""The second wall of a building that a photo shows from its corner."""

import math
from typing import NamedTuple

import numpy as np

from facade_jax.facade.camera import Camera, project
from facade_jax.facade.layout import Facade, Layout

GAP = 0.2
"""Of the front's height: how far apart the two walls' edges may be."""
LEAST_TURN = 55
"""In degrees. Less is a bend in a row, or one wall that was found twice."""
SAME_HEIGHT = 1.6
NARROWEST = 0.3
"""Of the front's height: a narrower wall is the cheek of a porch or of a bay."""


class Corner(NamedTuple):
    facade: Facade
    quarters: int
    """1 if it is to the right of the front, and -1 if it is to the left."""
    scale: float
    """The front's pixels for each of its own, along their shared edge."""
    offset: float
    """Where its row 0 lies in the front's view."""
    is_whole: bool
    """Whether the photo shows its far end."""

    def to_view(self, front: np.ndarray) -> np.ndarray:
        """From the turned building's x and y to its pixels, given the same for the front."""
        _, (_, up, ground), _ = front
        edge = self.facade.wall.left if self.quarters > 0 else self.facade.wall.right
        pixel = -up / self.scale
        return np.array(
            [(pixel, 0, edge), (0, -pixel, (ground - self.offset) / self.scale), (0, 0, 1)]
        )


def corner_of(layout: Layout, front: Facade) -> Corner | None:
    """The largest wall that meets the front at one of its ends, and runs away from the street."""
    if layout.projection != "perspective":
        return None
    camera = Camera((layout.height, layout.width))
    others = (other for other in layout.facades if other.plane != front.plane)
    corners = (_meeting(front, other, quarters, camera) for other in others for quarters in (1, -1))
    return next(filter(None, corners), None)


def _meeting(front: Facade, other: Facade, quarters: int, camera: Camera) -> Corner | None:
    to_photos = [np.linalg.inv(facade.from_photo) for facade in (front, other)]
    first, second = (camera.direction(matrix[:, 0]) for matrix in to_photos)
    if abs(first @ second) > math.cos(math.radians(LEAST_TURN)):
        return None
    outline = project(to_photos[1], other.wall.corners)
    near, far = (outline[[0, 3]], outline[[1, 2]])[::quarters]
    (top_x, top), (foot_x, foot) = project(np.array(front.from_photo), near)
    wall, scale = front.wall, (foot - top) / other.wall.height
    gap = abs((top_x + foot_x) / 2 - (wall.right if quarters > 0 else wall.left))
    if not (
        gap < GAP * wall.height
        and 1 / SAME_HEIGHT < (foot - top) / wall.height < SAME_HEIGHT
        and math.dist(*far) < math.dist(*near)
        and scale * other.wall.width > NARROWEST * wall.height
    ):
        return None
    is_whole = bool((abs(far[:, 0] / camera.size[1] - 0.5) < 0.48).all())
    return Corner(other, quarters, scale, top - scale * other.wall.top, is_whole)
