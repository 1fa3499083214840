"""Where a ray meets a picture: in an ordinary photo, or in an equirectangular panorama.

A ray's x points right, its y at the picture's centre, and its z up. A bearing is in radians,
clockwise from y. Pixels count from the picture's top left corner.
"""

import dataclasses
import math

import cv2
import numpy as np

from facade_jax.imaging.scaling import resize, scaled_size

NOWHERE = -1e4
"""The pixel of a ray from behind the camera."""


@dataclasses.dataclass(frozen=True)
class Pinhole:
    size: tuple[int, int]
    """The picture's height and width."""
    focal: float
    """In pixels a radian, at the centre."""

    @property
    def across(self) -> float:
        """The angle from the left edge to the right."""
        return 2 * math.atan(self.size[1] / 2 / self.focal)

    @property
    def is_round(self) -> bool:
        return False

    def pixels(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scale = self.focal / np.maximum(y, 1e-6)
        columns = np.where(y > 1e-6, self.size[1] / 2 + x * scale, NOWHERE)
        return columns.clip(NOWHERE, -3 * NOWHERE), (self.size[0] / 2 - z * scale).clip(-3e4, 3e4)

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        x, z = pixels[..., 0] - self.size[1] / 2, self.size[0] / 2 - pixels[..., 1]
        rays = np.stack([x, np.full_like(x, self.focal), z], axis=-1)
        return rays / np.linalg.norm(rays, axis=-1, keepdims=True)


@dataclasses.dataclass(frozen=True)
class Sphere:
    size: tuple[int, int]
    across: float = 2 * math.pi
    top: float = math.pi / 2
    """The elevation of the top edge, which is lower in a cropped panorama."""

    @property
    def focal(self) -> float:
        return self.size[1] / self.across

    @property
    def is_round(self) -> bool:
        """Whether its left edge continues its right."""
        return self.across > 2 * math.pi - 0.01

    def pixels(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        elevation = np.arctan2(z, np.sqrt(x * x + y * y))
        return self.size[1] / 2 + np.arctan2(x, y) * self.focal, (self.top - elevation) * self.focal

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        bearing = (pixels[..., 0] - self.size[1] / 2) / self.focal
        return rays_at(bearing, self.top - pixels[..., 1] / self.focal)


type Projection = Pinhole | Sphere


def rays_at(bearing: np.ndarray | float, elevation: np.ndarray | float) -> np.ndarray:
    flat = np.cos(elevation)
    parts = np.sin(bearing) * flat, np.cos(bearing) * flat, np.sin(elevation)
    return np.stack(np.broadcast_arrays(*parts), axis=-1)


def bearings_of(vectors: np.ndarray) -> np.ndarray:
    return np.arctan2(vectors[..., 0], vectors[..., 1])


def wrapped(angles: np.ndarray | float, period: float = 2 * math.pi) -> np.ndarray:
    """The same angles, within half a period of 0."""
    return (np.asarray(angles) + period / 2) % period - period / 2


def turning(bearing: float) -> np.ndarray:
    """The rotation about z that adds to each ray's bearing."""
    sine, cosine = math.sin(bearing), math.cos(bearing)
    return np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])


@dataclasses.dataclass(frozen=True, eq=False)
class Resampling:
    """Where each pixel of a new picture lies in a photo."""

    projection: Projection
    columns: np.ndarray
    rows: np.ndarray

    @classmethod
    def of_plane(
        cls, projection: Projection, to_rays: np.ndarray, size: tuple[int, int]
    ) -> "Resampling":
        """`to_rays` takes the new picture's (x, y, 1) to a ray. It knows of no seam."""
        y, x = (np.arange(side, dtype=np.float32) + 0.5 for side in size)
        rays = ((a * x + c) + b * y[:, None] for a, b, c in to_rays.astype(np.float32))
        return cls(projection, *projection.pixels(*rays))

    @property
    def is_shown(self) -> np.ndarray:
        height, width = self.projection.size
        is_within = (self.rows >= 0) & (self.rows <= height)
        return is_within & (self.columns >= 0) & (self.columns <= width + self.projection.is_round)

    def of_photo(self, photo: np.ndarray) -> np.ndarray:
        """The photo may be a smaller copy. Beyond it lies grey."""
        return self._sampled(photo, cv2.INTER_LINEAR, 128)

    def of_mask(self, mask: np.ndarray, outside: int) -> np.ndarray:
        return self._sampled(mask, cv2.INTER_NEAREST, outside)

    def _sampled(self, image: np.ndarray, method: int, outside: int) -> np.ndarray:
        (height, width), is_round = self.projection.size, self.projection.is_round
        # OpenCV counts from pixel centres.
        x = (self.columns * (image.shape[1] / width) - 0.5).astype(np.float32, copy=False)
        y = (self.rows * (len(image) / height) - 0.5).astype(np.float32, copy=False)
        mode = cv2.BORDER_WRAP if is_round else cv2.BORDER_REPLICATE
        picture = cv2.remap(image, x, y.clip(0, len(image) - 1), method, borderMode=mode)
        if not (is_shown := self.is_shown).all():
            picture[~is_shown] = outside
        return picture


class Pyramid:
    """A photo and its halves, since a warp samples and so must not shrink by much."""

    def __init__(self, photo: np.ndarray, projection: Projection) -> None:
        self.projection, self._levels = projection, [photo]

    def at(self, focal: float) -> np.ndarray:
        """The smallest copy with about that many pixels a radian, or more."""
        level = max(0, math.floor(math.log2(1.1 * self.projection.focal / focal)))
        while len(self._levels) <= level:
            self._levels.append(resize(last := self._levels[-1], scaled_size(last.shape, 0.5)))
        return self._levels[level]
