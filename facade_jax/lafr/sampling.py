"""Reading an image of any resolution at points given in the mask's pixels."""

from typing import NamedTuple

import numpy as np


class Raster(NamedTuple):
    values: np.ndarray
    """(height, width, planes)."""
    scale: np.ndarray | float = 1.0
    """Its pixels for one of the mask's; one figure, or one each for x and y."""

    def read(self, points: np.ndarray, plane: np.ndarray | int = 0) -> np.ndarray:
        """Bilinear values at points (..., 2). Beyond the border, the border's."""
        height, width = self.values.shape[:2]
        x_scale, y_scale = np.broadcast_to(self.scale, 2)
        x = np.clip(points[..., 0] * x_scale - 0.5, 0, width - 1)
        y = np.clip(points[..., 1] * y_scale - 0.5, 0, height - 1)
        left, top = x.astype(np.intp), y.astype(np.intp)
        right, bottom = np.minimum(left + 1, width - 1), np.minimum(top + 1, height - 1)
        x, y = x - left, y - top
        upper, lower = (
            self.values[row, left, plane] * (1 - x) + self.values[row, right, plane] * x
            for row in (top, bottom)
        )
        return np.nan_to_num(upper + (lower - upper) * y, copy=False)
