"""Line acquisition: the straight segments of a photo, and which lie near which element."""

import cv2
import numpy as np

_PAIRS_AT_ONCE = 1 << 22


def shrunk_grey(photo: np.ndarray, factor: int) -> np.ndarray:
    """The photo in grey, each pixel the mean of a `factor` by `factor` block."""
    height, width = (side // factor for side in photo.shape[:2])
    if not height or not width:
        return np.zeros((1, 1), np.uint8)
    grey = cv2.cvtColor(photo[: height * factor, : width * factor], cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)


def detect_segments(grey: np.ndarray) -> np.ndarray:
    """float (segments, 2 ends, 2): LSD's segments as x and y, in pixel-corner coordinates."""
    found = cv2.createLineSegmentDetector().detect(grey)[0]
    if found is None:  # From OpenCV 5.0, which a GPU image may have.
        return np.zeros((0, 2, 2))
    # LSD works at 0.8 of the size, and measures from the centre of that image's first pixel.
    return found.reshape(-1, 2, 2).astype(np.float64) + 0.5 / 0.8


def lengths_of(segments: np.ndarray) -> np.ndarray:
    return np.hypot(*(segments[:, 1] - segments[:, 0]).T)


def mostly_visible(segments: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """The segments that have no more than a fifth of their length on `hidden` pixels."""
    shares = np.linspace(0.05, 0.95, 10)[:, None, None]
    points = segments[:, 0] * (1 - shares) + segments[:, 1] * shares
    x, y = np.clip(points.astype(np.intp), 0, np.array(hidden.shape[::-1]) - 1).T
    return segments[hidden[y, x].mean(axis=1) <= 0.2]


def overlapping_pairs(
    boxes: np.ndarray, others: np.ndarray, margin: np.ndarray | float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Indices into each of two lists of boxes, for every pair that overlaps.

    A box is that round some points, (points, 2). Each of the first is widened by its `margin`.
    """
    low, high = (boxes.min(axis=1).T - margin).T, (boxes.max(axis=1).T + margin).T
    other_low, other_high = others.min(axis=1), others.max(axis=1)
    firsts, seconds = [np.zeros(0, np.intp)], [np.zeros(0, np.intp)]
    # Neighbours are taken together, so that each batch meets only a band of the other list.
    order = np.argsort(low[:, 1], kind="stable")
    step = int(np.clip(_PAIRS_AT_ONCE // max(len(others), 1), 1, 128))
    for start in range(0, len(order), step):
        batch = order[start : start + step]
        band = np.flatnonzero(
            (other_low[:, 1] <= high[batch, 1].max()) & (other_high[:, 1] >= low[batch, 1].min())
        )
        meets = np.ones((len(batch), len(band)), bool)
        for axis in (0, 1):
            meets &= low[batch, axis, None] <= other_high[band, axis]
            meets &= high[batch, axis, None] >= other_low[band, axis]
        first, second = np.nonzero(meets)
        firsts.append(batch[first])
        seconds.append(band[second])
    return np.concatenate(firsts), np.concatenate(seconds)
