"""Where one building of a row ends and the next begins, as far as the photo shows it.

A wing or a garage is lower than its house, or of another colour, and is still no other building.
So a join needs two signs, unless it parts two blocks of several storeys.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from facade_jax.facade.layout import Box
from facade_jax.facade.surfaces import ROOF, WALL, is_gross
from facade_jax.imaging.scaling import resize_mask

EAVES_STEP = 1.0
"""In window heights."""
SAME_ROWS = 0.4
"""Two sides whose rows of windows overlap by less are not one building."""
MIN_WINDOWS = 4
"""On either side of a join that has no gap."""
WING, BLOCK = 3.5, 5.5
"""In window heights: a wall that is no taller has one storey, or two."""
DOUBT = 0.7
"""The evidence for a join, of the 1 that convinces, from which a wall is flagged."""
COLOUR_STEP, OTHER_PAINT, SHADE = 8, 18, 0.35
"""In CIELAB: a change of colour, and one that parts two blocks; and the weight of lightness."""
STRIPS, REACHES = 24, (3, 8)
"""The wall's colours are taken in so many level strips of square cells, and compared so far."""
SLIVER = 0.25
"""Of a wall's width: the most that is taken for a neighbour which the photo's edge cuts."""
VALLEY = 0.7
"""Of the lower roof's height: the skyline falls below this between two detached houses."""


class Span(NamedTuple):
    left: int
    right: int
    may_be_row: bool = False


def building_spans(
    picture: np.ndarray,
    surfaces: np.ndarray,
    hidden: np.ndarray,
    windows: Sequence[Box],
    is_at_border: np.ndarray,
) -> list[Span]:
    """The buildings in a frontal view. `is_at_border` is true near the photo's left and right."""
    changes = _colour_changes(picture, (surfaces == WALL) & ~hidden)
    street = _Street(surfaces, np.array(windows).reshape(-1, 4), changes, is_at_border)
    standing = (surfaces <= ROOF).sum(axis=0)
    is_built = standing > 0.12 * np.percentile(standing, 90)
    edges = np.flatnonzero(np.diff(is_built, prepend=False, append=False)).tolist()
    has_wall, spans = street.heights > 0.12 * np.percentile(street.heights, 90), []
    for left, right in zip(edges[::2], edges[1::2], strict=True):
        if len(walled := left + np.flatnonzero(has_wall[left:right])):
            spans += street.split(int(walled[0]), int(walled[-1]) + 1)
    return spans


class _Street:
    def __init__(
        self,
        surfaces: np.ndarray,
        boxes: np.ndarray,
        changes: dict[int, float],
        is_at_border: np.ndarray,
    ) -> None:
        is_wall, is_built = is_gross(surfaces), surfaces <= ROOF
        self.boxes, self.eaves, self.heights = boxes, is_wall.argmax(axis=0), is_wall.sum(axis=0)
        self.changes, self.is_cut = changes, (is_wall & is_at_border).any(axis=0)
        foot = len(surfaces) - np.median(is_wall[::-1].argmax(axis=0))
        self.skyline = (foot - is_built.argmax(axis=0)) * is_built.any(axis=0)

    def split(self, left: int, right: int) -> list[Span]:
        centres = self.boxes[:, ::2].mean(axis=1)
        boxes = self.boxes[(centres >= left) & (centres < right)]
        changes = [x for x in self.changes if left < x < right and not _is_crossed(x, boxes)]
        joins = [x for x in changes if self._parts_houses(left, x, right)]
        piers = self._piers(boxes, changes)
        evidence, join = max(piers, default=(0, 0))
        if not (joins or evidence > 1):
            return [Span(left, right, bool(evidence > DOUBT))]
        halves = itertools.pairwise((left, [*joins, join][0], right))
        return [span for half in halves for span in self.split(*half)]

    def _parts_houses(self, left: int, x: int, right: int) -> bool:
        """Whether a change of colour lies in a valley of the skyline, or cuts off a sliver."""
        reach = max(1, round(float(np.median(self.heights[left:right])) / STRIPS))
        if min(x - left, right - x) <= reach:
            return False
        lower = min(self.skyline[left:x].max(), self.skyline[x:right].max())
        side = slice(left, x) if x - left < right - x else slice(x, right)
        is_sliver = len(cut := self.is_cut[side]) < SLIVER * (right - left) and cut.any()
        return bool(is_sliver or self.skyline[x - reach : x + reach].min() < VALLEY * lower)

    def _piers(self, boxes: np.ndarray, changes: Sequence[int]) -> list[tuple[float, int]]:
        """Each one's evidence for a join, which convinces above 1, and the join's x."""
        if len(boxes) < 2 * MIN_WINDOWS:
            return []
        boxes, eaves, piers = boxes[np.argsort(boxes[:, 0])].clip(0), self.eaves, []
        width, height = np.median(boxes[:, 2:] - boxes[:, :2], axis=0)
        lefts, reached = boxes[:, 0].copy(), np.maximum.accumulate(boxes[:, 2])
        for count in range(MIN_WINDOWS, len(boxes) - MIN_WINDOWS + 1):
            start, end = int(reached[count - 1]), int(boxes[count, 0])
            reach = int(min(start - boxes[0, 0], reached[-1] - end, 7 * width))
            if end <= start or reach < 2.2 * width:  # A stairwell or a tower is one column wide.
                continue
            sides = slice(start - reach, start), slice(end, end + reach)
            if (lower := min(np.median(self.heights[x]) for x in sides) / height) <= WING:
                continue
            step = _step(*(eaves[side] for side in sides)) / (EAVES_STEP * height)
            before = boxes[np.searchsorted(reached, start - reach, "right") : count]
            after = boxes[count : np.searchsorted(lefts, end + reach)]
            shared = _shared_rows(before[before[:, 2] > start - reach], after)
            misfit = (1 - shared) / (1 - SAME_ROWS)
            join = (start + end) // 2
            if step > 1:
                join = start + 1 + int(abs(np.diff(eaves[start : end + 1])).argmax())
            shape = max(step, misfit) if lower > BLOCK else min(max(step, misfit), DOUBT)
            colour, change = max(
                ((self.changes[x], x) for x in changes if start <= x <= end), default=(0, join)
            )
            piers.append((shape + colour / OTHER_PAINT, change))
        return piers


def _is_crossed(x: int, boxes: np.ndarray) -> bool:
    return bool(((boxes[:, 0] < x) & (x < boxes[:, 2])).any())


def _colour_changes(picture: np.ndarray, is_plain: np.ndarray) -> dict[int, float]:
    """Each x at which the plain wall changes its colour for most of its height, and by how much."""
    if len(rows := np.flatnonzero(is_plain.any(axis=1))) < STRIPS:
        return {}
    fine, own = 4, slice(rows[0], rows[-1] + 1)
    count = max(1, round(STRIPS * is_plain.shape[1] / (rows[-1] + 1 - rows[0])))
    colours, plain = (
        resize_mask(x[own], (fine * STRIPS, fine * count)) for x in (picture, is_plain)
    )
    lab = cv2.cvtColor(colours.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) * (SHADE, 1, 1)
    weighted = np.dstack([lab, np.ones(plain.shape)]) * plain[..., None]
    strips = weighted.reshape(STRIPS, fine, -1, 4).sum(axis=1)
    totals, places = (
        np.pad(strips.cumsum(axis=1), ((0, 0), (1, 0), (0, 0))),
        np.arange(fine * count),
    )

    def steps_within(reach: int) -> np.ndarray:
        ends = (totals[:, (places + fine * x).clip(0, len(places))] for x in (-reach, 0, reach))
        before, after = np.diff(list(ends), axis=0)
        is_known = np.minimum(before[..., 3], after[..., 3]) >= fine**2
        means = [x[..., :3] / x[..., 3:].clip(1) for x in (before, after)]
        steps = np.where(is_known, np.linalg.norm(means[0] - means[1], axis=-1), np.inf)
        known = is_known.sum(axis=0)
        return np.where(known >= STRIPS / 4, np.sort(steps, axis=0)[known // 3, places], 0)

    # A pilaster or a drainpipe shows only in the near comparison, and a gradient in the far one.
    steps = np.minimum(*map(steps_within, REACHES))
    peaks = cv2.dilate(steps[None], np.ones((1, 2 * fine * REACHES[0] + 1)))[0]
    found = np.flatnonzero((steps > COLOUR_STEP) & (steps == peaks))
    return {round(x * is_plain.shape[1] / len(places)): float(steps[x]) for x in found}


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
