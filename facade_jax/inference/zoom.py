"""Choosing a photo's working scale from the size of the windows that a first look finds."""

import math

import cv2
import numpy as np

LEAST, USUAL_MOST = 1.2, 1.75
"""A smaller zoom is not worth a second pass. The larger turns one row of tiles into two."""
PIXELS = 1_000_000
"""A narrow photo may be zoomed further, up to this size."""
BEYOND_PHOTO = 1.5
"""Enlarging a photo by more than this shows nothing new."""
SPECK = 12
"""In pixels."""


def window_areas(mask: np.ndarray) -> np.ndarray:
    areas = cv2.connectedComponentsWithStats(mask)[2][1:, cv2.CC_STAT_AREA]
    return areas[areas > SPECK]


def usual_side(windows: np.ndarray, fewest: int = 1) -> float | None:
    """Of the windows in a bool mask, unless there are too few."""
    areas = window_areas(windows.view(np.uint8))
    # Many may be cut by an occluder, so the larger ones show the true size.
    return math.sqrt(np.percentile(areas, 70)) if len(areas) >= fewest else None


def median_side(windows: np.ndarray) -> float | None:
    """Given their probability, unless there are none."""
    areas = window_areas((windows > 0.5).view(np.uint8))
    return math.sqrt(np.median(areas)) if areas.size else None


def zoom_for(windows: np.ndarray, photo_height: int, wanted: float) -> float:
    """The factor, from 1, that brings windows to `wanted` pixels, given their probability."""
    # Finding none may mean that they are too small to see.
    needed = wanted / side if (side := median_side(windows)) else math.inf
    affordable = max(USUAL_MOST, math.sqrt(PIXELS / windows.size))
    zoom = min(needed, affordable, BEYOND_PHOTO * photo_height / len(windows))
    return zoom if zoom >= LEAST else 1
