"""A frontal view of each wall of a photo, in its true proportions."""

import dataclasses
import math
from collections.abc import Sequence

import cv2
import numpy as np

from facade_jax.errors import FacadeError
from facade_jax.facade.camera import Camera, placing, project, stretching, warped
from facade_jax.facade.directions import bearings, find_walls, is_frontal, upright_point
from facade_jax.imaging.scaling import resize, scaled_size
from facade_jax.lafr.instances import on_grid, stride_for
from facade_jax.lafr.lines import mostly_visible
from facade_jax.lafr.vanishing import LEVEL, UPRIGHT

VIEW_PIXELS = 1_500_000
SAMPLES = 40_000
MIN_WALL = 0.08
"""As a share of all the walls' pixels."""
FARTHEST = 4
"""A wall is followed until it is this many times as far away as its near end."""
MAX_ASPECT_DOUBT = 0.05
HEADROOM = 0.15
"""Of the wall's height: the view takes in the roof and the pavement too."""


@dataclasses.dataclass(frozen=True, eq=False)
class View:
    from_photo: np.ndarray
    """The homography, between coordinates whose (0, 0) is a picture's top left corner."""
    size: tuple[int, int]
    obliqueness: float
    """In degrees."""
    lens: str
    """Where the focal length is from: "exif", "measured" or "assumed"; or else "not needed"."""

    def to_photo(self, points: np.ndarray) -> np.ndarray:
        return project(np.linalg.inv(self.from_photo), points)

    def between(self, left: int, right: int) -> "View":
        shifted = placing(1, left, 0) @ self.from_photo
        return dataclasses.replace(self, from_photo=shifted, size=(self.size[0], right - left))

    def of_mask(self, mask: np.ndarray, outside: int) -> np.ndarray:
        return warped(mask, self.from_photo, self.size, cv2.INTER_NEAREST, outside)

    def of_photo(self, photo: np.ndarray) -> np.ndarray:
        # A warp samples, so a much larger photo is shrunk first.
        corners = self.to_photo(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * self.size[::-1])
        factor = int(math.sqrt(cv2.contourArea(corners.astype(np.float32)) / math.prod(self.size)))
        small = resize(photo, scaled_size(photo.shape, 1 / max(1, factor)))
        matrix = self.from_photo @ stretching(small.shape, photo.shape)
        return warped(small, matrix, self.size, cv2.INTER_LINEAR, 128)


def find_views(segments: np.ndarray, is_wall: np.ndarray, lens: float | None) -> list[View]:
    """From the photo's line segments and the bool mask of its walls and their openings."""
    size, stride = (is_wall.shape[0], is_wall.shape[1]), stride_for(is_wall.shape, SAMPLES)
    coarse = on_grid(is_wall, stride)
    points = (np.argwhere(coarse)[:, ::-1] + 0.5) * stride
    if len(points) < 4:
        return []
    beyond = ~cv2.dilate(coarse.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    segments = mostly_visible(segments / stride, beyond) * stride
    camera, upright = Camera(size, lens) if lens else Camera(size), upright_point(segments)

    places, views = bearings(points, upright, size[0] / 2), []
    height = stride * float(np.average(heights := coarse.sum(axis=0), weights=heights))
    for level, (left, right) in find_walls(segments, upright, camera, height):
        inside = points[(places >= left) & (places < right)]
        # Both sides of a street run to one point, and lie on either side of its upright line.
        side = np.c_[inside, np.ones(len(inside))] @ np.cross(level, upright) > 0
        for own in (inside[side], inside[~side]):
            if len(own) >= max(4, MIN_WALL * len(points)):
                axes = (LEVEL, UPRIGHT) if is_frontal(own, level, upright) else (level, upright)
                plane = _Plane(axes[0], axes[1], own.mean(axis=0), size, lens)
                views.append(plane.view(_extent(plane.from_photo, own, stride, size)))
    return views


def view_within(corners: Sequence[float], size: tuple[int, int], lens: float | None) -> View:
    """Of the rectangle whose four corners, in any order, are given as x and y in the photo."""
    points = np.reshape(corners, (4, 2)).astype(np.float64)
    offsets = points - points.mean(axis=0)
    points = points[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))]
    outline = points.astype(np.float32)
    if not cv2.isContourConvex(outline) or cv2.contourArea(outline) < 16:
        raise FacadeError("the four corners do not enclose a facade")
    if (abs(points / size[::-1] - 0.5) > 1.5).any():
        raise FacadeError(f"the corners lie far outside the upright photo, of {size[1]}x{size[0]}")
    ends = np.c_[points, np.ones(4)]
    sides = np.cross(ends, np.roll(ends, -1, axis=0))
    # The two sides that rise most steeply are the upright ones.
    steep = abs(sides[:, 0]) / np.linalg.norm(sides[:, :2], axis=1)
    first = int(steep[1::2].sum() > steep[::2].sum())
    upright, level = (np.cross(*sides[start::2]) for start in (first, 1 - first))
    plane = _Plane(level, upright, points.mean(axis=0), size, lens)
    mapped = project(plane.from_photo, points)
    return plane.view(np.array([mapped.min(axis=0), mapped.max(axis=0)]))


class _Plane:
    def __init__(
        self,
        level: np.ndarray,
        upright: np.ndarray,
        anchor: np.ndarray,
        size: tuple[int, int],
        lens: float | None,
    ) -> None:
        usual = Camera(size)
        if usual.aspect_doubt(level, upright) < MAX_ASPECT_DOUBT and not lens:
            camera, self.lens = usual, "not needed"
        elif lens:
            camera, self.lens = Camera(size, lens), "exif"
        elif measured := usual.calibrated(level, upright):
            camera, self.lens = measured, "measured"
        else:
            camera, self.lens = usual, "assumed"
        self.from_photo = camera.to_plane(level, upright, anchor)
        left_alone = level is LEVEL and upright is UPRIGHT
        self.obliqueness = 0 if left_alone else camera.obliqueness(level, upright, anchor)

    def view(self, box: np.ndarray) -> View:
        width, height = (box[1] - box[0]).clip(1)
        scale = min(1, math.sqrt(VIEW_PIXELS / (width * height)))
        from_photo = placing(scale, *box[0]) @ self.from_photo
        return View(from_photo, scaled_size((height, width), scale), self.obliqueness, self.lens)


def _extent(
    from_photo: np.ndarray, points: np.ndarray, stride: int, size: tuple[int, int]
) -> np.ndarray:
    """The top left and the bottom right of the view that holds the wall's sample points."""
    nearness = points @ from_photo[2, :2] + from_photo[2, 2]
    mapped = project(from_photo, points[nearness > np.percentile(nearness, 98) / FARTHEST])
    box = np.percentile(mapped, (0.1, 99.9), axis=0)
    box += np.array([[-1], [1]]) * (stride, stride + HEADROOM * np.ptp(box[:, 1]))
    if np.allclose(from_photo[:, :2], np.eye(3, 2)):  # A frontal photo keeps its own pixels.
        origin = from_photo[:2, 2]
        return (box - origin).round().clip(0, size[::-1]) + origin
    return box
