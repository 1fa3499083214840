"""A 360° panorama of a rendered town, with the truth of each pixel."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from facade_jax.data.synthesis.canvas import CLASSES
from facade_jax.data.synthesis.district import Front, Town
from facade_jax.data.synthesis.lighting import choose_light, draw_sky
from facade_jax.imaging.projections import Projection, Resampling, Sphere, wrapped
from facade_jax.imaging.scaling import resize, scaled_size

ROOF_HEIGHT, ROOF_INSET = 2.5, 0.12
"""A mansard stands back from the walls by this share of the way to the house's middle."""
_SLATE = Front(
    np.array([[(84, 86, 98)], [(70, 72, 82)]] * 8, np.uint8),
    np.array([[CLASSES.index("roof")]], np.uint8),
    1,
    1,
)


class StreetView(NamedTuple):
    photo: np.ndarray
    labels: np.ndarray
    """They continue behind the trees."""
    hidden: np.ndarray
    """uint8: 1 where a tree stands in front."""
    sides: np.ndarray
    """uint16: 4 times the house's index, plus its side, plus 1. It is 0 where there is no wall."""

    def through(self, projection: Projection, rotation: np.ndarray) -> "StreetView":
        """As another camera at the same place sees it. `rotation` takes its rays to ours."""
        rows, columns = (np.arange(side, dtype=np.float32) + 0.5 for side in projection.size)
        rays = projection.rays(np.stack(np.meshgrid(columns, rows), axis=-1))
        own = Sphere((self.photo.shape[0], self.photo.shape[1]))
        way = Resampling(own, *own.pixels(*cv2.split(cv2.transform(rays, rotation))))
        return StreetView(way.of_photo(self.photo), *(way.of_mask(x, 0) for x in self[1:]))


def render_street_view(
    town: Town, stop: np.ndarray, eye: float, width: int, rng: np.random.Generator
) -> StreetView:
    """A level panorama from `eye` metres above a stop, whose heading is that of its centre."""
    picture = _Picture(stop, eye, width, rng)
    for number, house in enumerate(town.houses):
        roof = house.corners + ROOF_INSET * (house.corners.mean(axis=0) - house.corners)
        for side, front in enumerate(house.fronts):
            ends = [side, (side + 1) % 4]
            picture.draw_wall(house.corners[ends], (0, house.height), front, 4 * number + side + 1)
            picture.draw_wall(roof[ends], (house.height, house.height + ROOF_HEIGHT), _SLATE, 0)
    for place, height, sprite in sorted(town.trees, key=lambda x: -math.dist(x.place, stop[:2])):
        east, north = (place - stop[:2]) / math.dist(place, stop[:2])
        half = np.array([north, -east]) * height * sprite.shape[1] / len(sprite) / 2
        picture.draw_tree(np.array([place - half, place + half]), height, sprite)
    view = picture.view
    grain = cv2.merge([rng.integers(0, 5, view.labels.shape, np.uint8)] * 3)
    return view._replace(photo=cv2.add(view.photo, grain))


def _towards_mean(sky: np.ndarray) -> np.ndarray:
    """The top row is one point, the zenith."""
    return sky[0].mean(axis=0) + np.linspace(0, 1, len(sky))[:, None, None] * (
        sky - sky[0].mean(axis=0)
    )


class _Patch(NamedTuple):
    """The pixels that an upright rectangle may cover."""

    at: tuple[slice, slice]
    distances: np.ndarray
    right: np.ndarray
    down: np.ndarray
    """Each pixel's place on the rectangle, from 0 to 1."""

    def of(self, image: np.ndarray, method: int) -> np.ndarray:
        if method == cv2.INTER_LINEAR:  # From far away, its pixels would flicker.
            image = resize(
                image, scaled_size(image.shape, min(1, 1.5 * len(self.down) / len(image)))
            )
        x = np.broadcast_to(self.right * image.shape[1] - 0.5, self.down.shape).copy()
        y = (self.down * len(image) - 0.5).clip(0, len(image))
        return cv2.remap(image, x, y, method, borderMode=cv2.BORDER_REPLICATE)


class _Picture:
    def __init__(self, stop: np.ndarray, eye: float, width: int, rng: np.random.Generator) -> None:
        size = width // 2, width
        self.place, self.eye = stop[:2], eye
        self.bearings = math.radians(stop[2]) + ((np.arange(width) + 0.5) / width - 0.5) * math.tau
        self.slopes = np.tan((0.5 - (np.arange(size[0]) + 0.5) / size[0]) * math.pi)
        sky = draw_sky(rng, choose_light(rng), (size[0] // 2, width // 2), haze=1)
        sky[: len(sky) // 4] = _towards_mean(sky[: len(sky) // 4])
        road = resize(rng.integers(104, 116, (40, 200, 1), np.uint8), (size[0] - len(sky), width))
        photo = np.vstack([np.hstack([sky, sky[:, ::-1]]), road.repeat(3, axis=2)])
        labels = np.full(size, CLASSES.index("other"), np.uint8)
        labels[: len(sky)] = CLASSES.index("sky")
        self.view = StreetView(photo, labels, np.zeros_like(labels), np.zeros(size, np.uint16))
        self.depths = np.full(size, np.inf, np.float32)

    def draw_wall(
        self, ends: np.ndarray, heights: tuple[float, float], front: Front, number: int
    ) -> None:
        for patch in self._patches(ends, *heights):
            if (is_seen := self._is_seen(patch)).any():
                np.copyto(self.depths[patch.at], patch.distances, where=is_seen)
                self.view.sides[patch.at][is_seen] = number
                labels = patch.of(front.labels, cv2.INTER_NEAREST)
                np.copyto(self.view.labels[patch.at], labels, where=is_seen)
                photo = patch.of(front.photo, cv2.INTER_LINEAR)
                np.copyto(self.view.photo[patch.at], photo, where=is_seen[..., None])

    def draw_tree(self, ends: np.ndarray, height: float, sprite: np.ndarray) -> None:
        for patch in self._patches(ends, 0, height):
            tree = patch.of(sprite, cv2.INTER_LINEAR)
            cover = (tree[..., 3] * self._is_seen(patch)).astype(np.float32) / 255
            behind = self.view.photo[patch.at]
            behind[:] = cv2.blendLinear(tree[..., :3].copy(), behind.copy(), cover, 1 - cover)
            self.view.hidden[patch.at] |= cover > 0.5

    def _is_seen(self, patch: _Patch) -> np.ndarray:
        return (abs(patch.down - 0.5) <= 0.5) & (patch.distances < self.depths[patch.at])

    def _patches(self, ends: np.ndarray, bottom: float, top: float) -> list[_Patch]:
        """None from behind, and two across the seam."""
        (left, right), patches = ends - self.place, []
        first, last, run = math.atan2(*left), math.atan2(*right), right - left
        span, turned = wrapped(last - first), wrapped(self.bearings - first)
        within = np.flatnonzero((turned >= 0) & (turned < span))
        for columns in filter(len, np.split(within, np.flatnonzero(np.diff(within) > 1) + 1)):
            east, north = np.sin(self.bearings[columns]), np.cos(self.bearings[columns])
            crossing = east * run[1] - north * run[0]
            distances = (left[0] * run[1] - left[1] * run[0]) / crossing
            along = (left[0] * north - left[1] * east) / crossing
            limits = (np.array([[bottom], [top]]) - self.eye) / distances
            rows = np.flatnonzero((self.slopes >= limits.min()) & (self.slopes <= limits.max()))
            if len(rows):
                down = (top - self.eye - self.slopes[rows, None] * distances) / (top - bottom)
                at = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
                patches.append(
                    _Patch(at, *(x.astype(np.float32) for x in (distances, along, down)))
                )
        return patches
