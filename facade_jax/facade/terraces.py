"""Where one building of a row ends and the next begins, as far as the parse shows it."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from facade_jax.facade.layout import Box
from facade_jax.imaging.scaling import resize_mask

EAVES_STEP = 1.0
"""In window heights."""
SAME_ROWS = 0.4
"""Two sides whose rows of windows overlap by less are not one building."""
MIN_WINDOWS = 4
"""On either side of a join that has no gap."""
HINT, ROW_ASPECT, COLOUR_STEP = 0.55, 2.5, 12
BANDS = 12


def building_spans(is_wall: np.ndarray, windows: Sequence[Box]) -> list[tuple[int, int]]:
    """The left and right of each building in a frontal view, given its bool mask of gross wall."""
    standing = is_wall.sum(axis=0)
    is_built = standing > 0.12 * np.percentile(standing, 90)
    edges = np.flatnonzero(np.diff(is_built, prepend=False, append=False)).tolist()
    boxes, eaves = np.array(windows).reshape(-1, 4), is_wall.argmax(axis=0)
    blocks = zip(edges[::2], edges[1::2], strict=True)
    return [span for left, right in blocks for span in _split(left, right, boxes, eaves)]


def may_be_row(picture: np.ndarray, is_plain: np.ndarray, windows: Sequence[Box]) -> bool:
    """Whether one span hints at a join: by its shape, its floors, or its plain wall's colour."""
    rows = np.flatnonzero(is_plain.any(axis=1))
    if not len(rows):
        return False
    evidence, _ = _best_join(np.array(windows).reshape(-1, 4), is_plain.argmax(axis=0))
    is_long = is_plain.shape[1] > ROW_ASPECT * np.ptp(rows)
    return bool(is_long or evidence > HINT or _colour_step(picture, is_plain) > COLOUR_STEP)


def _split(left: int, right: int, boxes: np.ndarray, eaves: np.ndarray) -> list[tuple[int, int]]:
    centres = boxes[:, ::2].mean(axis=1)
    boxes = boxes[(centres >= left) & (centres < right)]
    evidence, join = _best_join(boxes - (left, 0, left, 0), eaves[left:right])
    if evidence <= 1:
        return [(left, right)]
    halves = itertools.pairwise((left, left + join, right))
    return [span for half in halves for span in _split(*half, boxes, eaves)]


def _best_join(boxes: np.ndarray, eaves: np.ndarray) -> tuple[float, int]:
    """The evidence for a join, which convinces above 1, at the pier that has most; and its x."""
    best = 0.0, 0
    if len(boxes) < 2 * MIN_WINDOWS:
        return best
    boxes = boxes[np.argsort(boxes[:, 0])].clip(0)
    width, height = np.median(boxes[:, 2:] - boxes[:, :2], axis=0)
    lefts, reached = boxes[:, 0].copy(), np.maximum.accumulate(boxes[:, 2])
    for count in range(MIN_WINDOWS, len(boxes) - MIN_WINDOWS + 1):
        start, end = int(reached[count - 1]), int(boxes[count, 0])
        reach = int(min(start - boxes[0, 0], reached[-1] - end, 7 * width))
        if end <= start or reach < 2.2 * width:  # A stairwell or a tower is one column wide.
            continue
        step = _step(eaves[start - reach : start], eaves[end : end + reach]) / (EAVES_STEP * height)
        before = boxes[np.searchsorted(reached, start - reach, "right") : count]
        after = boxes[count : np.searchsorted(lefts, end + reach)]
        misfit = SAME_ROWS / max(_shared_rows(before[before[:, 2] > start - reach], after), 0.1)
        join = (start + end) // 2
        if step > 1:
            join = start + 1 + int(abs(np.diff(eaves[start : end + 1])).argmax())
        best = max(best, (max(step, misfit), join))
    return best


def _colour_step(picture: np.ndarray, is_plain: np.ndarray) -> float:
    """The most by which the wall's CIELAB colour differs between two neighbouring stretches."""
    size = 40, BANDS * 8
    lab = cv2.cvtColor(resize_mask(picture, size).astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    bands = (np.split(x, BANDS, axis=1) for x in (lab, resize_mask(is_plain, size)))
    colours = [np.median(x[mask], axis=0) for x, mask in zip(*bands, strict=True) if mask.any()]
    # Two bands on either side, so that a pilaster or a shadow does not count.
    steps = (
        min(np.linalg.norm(a - b) for a in colours[at - 2 : at] for b in colours[at : at + 2])
        for at in range(2, len(colours) - 1)
    )
    return float(max(steps, default=0))


def _step(before: np.ndarray, after: np.ndarray) -> float:
    """How far two stretches of eaves lie apart. A gable or a slope has no clear gap."""
    if not (len(before) and len(after)):
        return 0
    (low, high), (other_low, other_high) = (np.percentile(x, (15, 85)) for x in (before, after))
    return max(other_low - high, low - other_high) - (high - low) - (other_high - other_low)


def _shared_rows(first: np.ndarray, second: np.ndarray) -> float:
    """The share of one side's rows of windows that the other has too, for the side with fewer."""
    rows = np.arange(int(max(first[:, 3].max(), second[:, 3].max())))
    a, b = (
        np.searchsorted(np.sort(x[:, 1]), rows, "right")
        > np.searchsorted(np.sort(x[:, 3]), rows, "right")
        for x in (first, second)
    )
    return int((a & b).sum()) / max(1, min(int(a.sum()), int(b.sum())))
