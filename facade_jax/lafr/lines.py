"""Line acquisition by LSD, and which segments lie near which element."""

import cv2
import numpy as np

from facade_jax.imaging.scaling import resize

_PAIRS_AT_ONCE = 1 << 22
_SHARES = np.linspace(0.05, 0.95, 10)[:, None]


def shrunk_grey(photo: np.ndarray, factor: int) -> np.ndarray:
    """The photo in grey, each pixel the mean of a `factor` by `factor` block."""
    height, width = (side // factor for side in photo.shape[:2])
    if not height or not width:
        return np.zeros((1, 1), np.uint8)
    grey = cv2.cvtColor(photo[: height * factor, : width * factor], cv2.COLOR_RGB2GRAY)
    return resize(grey, (height, width))


def detect_segments(grey: np.ndarray) -> np.ndarray:
    """float (segments, 2 ends, 2): LSD's segments as x and y, in pixel-corner coordinates."""
    found = cv2.createLineSegmentDetector().detect(grey)[0]
    if found is None:  # From OpenCV 5.0, which a GPU image may have.
        return np.zeros((0, 2, 2))
    # LSD works at 0.8 of the size, and measures from the centre of that image's first pixel.
    return found.reshape(-1, 2, 2).astype(np.float64) + 0.5 / 0.8


def lengths_of(segments: np.ndarray) -> np.ndarray:
    (x0, x1), (y0, y1) = segments.T
    return np.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2)


def mostly_visible(segments: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """The segments that have no more than a fifth of their length on `hidden` pixels."""
    x, y = (
        (start + (end - start) * _SHARES).astype(np.intp).clip(0, side - 1)
        for (start, end), side in zip(segments.T, hidden.shape[::-1], strict=True)
    )
    return segments[hidden[y, x].sum(axis=0) <= len(_SHARES) // 5]


def overlapping_pairs(
    boxes: np.ndarray, others: np.ndarray, margin: np.ndarray | float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Indices into each of two lists of boxes, for every pair that overlaps.

    A box is that round some points, (points, 2). Each of the first is widened by its `margin`.
    """
    (low, high), (other_low, other_high) = _bounds(boxes), _bounds(others)
    low, high = low - margin, high + margin
    firsts, seconds = [np.zeros(0, np.intp)], [np.zeros(0, np.intp)]
    # Neighbours are taken together, so that each batch meets only a band of the other list.
    order = np.argsort(low[1], kind="stable")
    step = min(max(_PAIRS_AT_ONCE // max(len(others), 1), 1), 128)
    for start in range(0, len(order), step):
        batch = order[start : start + step]
        least, most = low.take(batch, axis=1)[..., None], high.take(batch, axis=1)[..., None]
        band = np.flatnonzero((other_low[1] <= most[1].max()) & (other_high[1] >= least[1].min()))
        meets = least <= other_high.take(band, axis=1)[:, None]
        meets &= most >= other_low.take(band, axis=1)[:, None]
        first, second = np.divmod(np.flatnonzero(meets[0] & meets[1]), len(band))
        firsts.append(batch[first])
        seconds.append(band[second])
    return np.concatenate(firsts), np.concatenate(seconds)


def _bounds(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(2, boxes) each: the least x and y, and the greatest."""
    points = np.ascontiguousarray(boxes.transpose(1, 2, 0))
    return points.min(axis=0), points.max(axis=0)
