"""The geometry of a plane that is seen by a pinhole camera, from its two vanishing points."""

import dataclasses
import math

import cv2
import numpy as np

from facade_jax.imaging.metadata import FULL_FRAME_DIAGONAL

USUAL_LENS = 28.0
PLAUSIBLE_LENSES = (18.0, 60.0)
"""In millimetres, on a full frame."""
MIN_TILT = math.radians(7)
"""Of each vanishing direction out of the photo's plane, for the two to fix the focal length."""


def project(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[..., :2] / mapped[..., 2:]


def placing(scale: float, left: float, top: float) -> np.ndarray:
    """The homography that takes (left, top) to the origin, and then scales."""
    return np.array([[scale, 0, -scale * left], [0, scale, -scale * top], [0, 0, 1]])


def stretching(shape: tuple[int, ...], other: tuple[int, ...]) -> np.ndarray:
    """The homography from a picture of one shape to the same picture in the other."""
    return np.diag([other[1] / shape[1], other[0] / shape[0], 1])


def warped(
    image: np.ndarray,
    homography: np.ndarray,
    size: tuple[int, ...],
    method: int,
    outside: int | None = None,
) -> np.ndarray:
    """(0, 0) is a picture's top left corner. Beyond it lies `outside`, or else its own edge."""
    # OpenCV counts from pixel centres.
    matrix = placing(1, 0.5, 0.5) @ homography @ placing(1, -0.5, -0.5)
    mode = cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT
    return cv2.warpPerspective(image, matrix, size[1::-1], None, method, mode, (outside or 0,) * 3)


@dataclasses.dataclass(frozen=True)
class Camera:
    size: tuple[int, int]
    """The photo's height and width."""
    lens: float = USUAL_LENS

    @property
    def pixels_a_millimetre(self) -> float:
        return math.hypot(*self.size) / FULL_FRAME_DIAGONAL

    def ray(self, point: np.ndarray) -> np.ndarray:
        """The direction of a homogeneous point, not normalised."""
        centred = point[:2] - point[2] * np.array(self.size[::-1]) / 2
        return np.array([*centred / (self.lens * self.pixels_a_millimetre), point[2]])

    def direction(self, point: np.ndarray) -> np.ndarray:
        ray = self.ray(point)
        return ray / np.linalg.norm(ray)

    def may_be_level(self, point: np.ndarray, upright: np.ndarray, tolerance: float) -> bool:
        """Whether it is near the horizon, which a crop or another lens would move."""
        a, b = self.direction(point), self.direction(upright)
        return bool(abs(a @ b) < tolerance * (1 + 2 * abs(a[2])) + 0.7 * abs(a[2] * b[2]))

    def calibrated(self, first: np.ndarray, second: np.ndarray) -> "Camera | None":
        """With the lens that puts two vanishing points at a right angle, if they fix one."""
        a, b = self.direction(first), self.direction(second)
        if min(abs(a[2]), abs(b[2])) < math.sin(MIN_TILT):
            return None
        lens = self.lens * math.sqrt(max(0, -(a[:2] @ b[:2]) / (a[2] * b[2])))
        return Camera(self.size, lens) if 12 <= lens <= 120 else None

    def to_plane(self, level: np.ndarray, upright: np.ndarray, anchor: np.ndarray) -> np.ndarray:
        """The homography to a frontal view in true proportions, which keeps areas at `anchor`."""
        axes = np.array([point / np.linalg.norm(self.ray(point)) for point in (level, upright)])
        steps = axes[:, :2] - axes[:, 2:] * anchor
        axes *= np.where(steps.diagonal() < 0, -1, 1)[:, None]
        axes /= math.sqrt(abs(np.linalg.det(steps)))
        return np.linalg.inv(np.vstack([axes, [*anchor, 1]]).T)

    def obliqueness(self, level: np.ndarray, upright: np.ndarray, anchor: np.ndarray) -> float:
        """The degrees between the plane's normal and the line of sight to `anchor`."""
        normal = np.cross(self.direction(level), self.direction(upright))
        cosine = abs(normal @ self.direction(np.append(anchor, 1))) / np.linalg.norm(normal)
        return math.degrees(math.acos(min(1, cosine)))

    def aspect_doubt(self, level: np.ndarray, upright: np.ndarray) -> float:
        """The share by which the plane's proportions differ between the plausible lenses."""
        wide, long = (
            np.linalg.norm(camera.ray(level)) / np.linalg.norm(camera.ray(upright))
            for camera in (Camera(self.size, lens) for lens in PLAUSIBLE_LENSES)
        )
        return abs(math.log(wide / long))
