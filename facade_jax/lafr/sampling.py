"""Reading an image of any resolution at points given in the mask's pixels."""

import cv2
import numpy as np

_LONGEST = 32766
"""OpenCV samples no image with a longer side, and makes none."""


class Raster:
    def __init__(self, values: np.ndarray, covered: tuple[int, ...]) -> None:
        """`values`, (rows, columns, planes), cover that height and width of the mask."""
        self._values, self._covered = values, covered
        self._planes: dict[int, np.ndarray] = {}

    @classmethod
    def of_mask(cls, mask: np.ndarray) -> "Raster":
        """It reads as 1 where the bool `mask` is true, and else as 0."""
        return cls(mask.view(np.uint8)[..., None], mask.shape)

    def read(self, x: np.ndarray, y: np.ndarray, planes: np.ndarray | None = None) -> np.ndarray:
        """Bilinear float32 values; beyond the border, the border's.

        `planes` says which to read for each entry of the first axis, if there are several.
        """
        if planes is None:
            return self._read_plane(0, x, y)
        values = np.empty(x.shape, np.float32)
        for plane in np.flatnonzero(np.bincount(planes)).tolist():
            own = np.flatnonzero(planes == plane)
            values[own] = self._read_plane(plane, x.take(own, 0), y.take(own, 0))
        return values if np.isfinite(values.sum()) else np.nan_to_num(values, posinf=1, neginf=0)

    def _read_plane(self, index: int, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        plane = self._plane(index)
        rows = -(-x.size // _LONGEST) or 1
        places = np.zeros((2, rows, -(-x.size // rows) or 1), np.float32)
        for axis, along in enumerate((y, x)):
            scale = plane.shape[axis] / self._covered[axis]
            np.multiply(along.ravel(), scale, out=places[axis].ravel()[: x.size])
        places -= 0.5
        values = cv2.remap(
            plane, places[1], places[0], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        return values.ravel()[: x.size].reshape(x.shape).astype(np.float32, copy=False)

    def _plane(self, index: int) -> np.ndarray:
        if index not in self._planes:
            plane = self._values[..., index]
            plane = np.ascontiguousarray(plane, np.uint8 if plane.itemsize == 1 else np.float32)
            if max(plane.shape) > _LONGEST:
                plane = cv2.resize(plane, np.minimum(plane.shape[::-1], _LONGEST).tolist())
            self._planes[index] = plane
        return self._planes[index]
