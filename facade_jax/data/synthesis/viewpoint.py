"""A hand-held view of the elevation from across the street."""

from dataclasses import dataclass

import cv2
import numpy as np

from facade_jax.data.synthesis.canvas import Rect
from facade_jax.data.synthesis.plan import Plan


@dataclass(frozen=True)
class Viewpoint:
    corners: np.ndarray
    """Where the photo's corners fall on the elevation, in metres, clockwise from top left."""

    @property
    def extent(self) -> Rect:
        return Rect(*self.corners.min(axis=0).tolist(), *self.corners.max(axis=0).tolist())

    def view(self, layer: np.ndarray, size: tuple[int, int], method: int) -> np.ndarray:
        """Projects a picture that covers `extent` to an image of the given height and width."""
        extent = self.extent
        shares = (self.corners - (extent.left, extent.top)) / (extent.width, -extent.height)
        frame = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        # OpenCV counts from pixel centres, so an image's outer corner is at -0.5.
        homography = cv2.getPerspectiveTransform(
            (shares * layer.shape[1::-1] - 0.5).astype(np.float32),
            (frame * size[::-1] - 0.5).astype(np.float32),
        )
        return cv2.warpPerspective(
            layer, homography, size[::-1], flags=method, borderMode=cv2.BORDER_REPLICATE
        )


def choose_viewpoint(rng: np.random.Generator, plan: Plan) -> Viewpoint:
    left, right = -rng.uniform(0.1, 1.0), plan.wall.right + rng.uniform(0.1, 1.0)
    bottom, top = -rng.uniform(0.9, 1.6), plan.roof.top + rng.uniform(1.4, 2.8)
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    if rng.random() < 0.7:
        # Looking up takes in more of the street at the top; looking aside, more at the far end.
        pitch = rng.uniform(0, 0.05) * (right - left)
        yaw = rng.uniform(-0.035, 0.035) * (top - bottom)
        corners += [(-pitch, yaw), (pitch, -yaw), (0, yaw / 4), (0, -yaw / 4)]
        corners += rng.normal(0, 0.08, (4, 2))
    return Viewpoint(corners)
