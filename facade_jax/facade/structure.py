"""Arranging a facade's elements: floors, columns, and the balcony of each window."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from facade_jax.facade.layout import Box, Element

SPECK = 0.12
"""Of the median window's area. A smaller element of any kind is dropped."""
APART = 0.5
"""Centres that differ by this share of the median window's size are in different rows."""


def without_specks(elements: Sequence[Element]) -> list[Element]:
    areas = np.sort([x.box.width * x.box.height for x in elements if x.kind == "window"] or [0])
    # A crowd of specks must not become the median, and nor must a few great bays.
    large = areas[np.searchsorted(areas.cumsum(), areas.sum() / 4)]
    usual = np.median(areas[areas >= 0.03 * large])
    return [x for x in elements if x.box.width * x.box.height >= SPECK * usual]


def arranged(
    elements: Sequence[Element],
) -> tuple[list[Element], list[list[float]], list[list[float]]]:
    """The elements with their places filled in, the floors from the bottom, and the columns."""
    windows = [x for x in elements if x.kind == "window"]
    others = sorted((x for x in elements if x.kind != "window"), key=lambda x: (x.kind, x.box))
    boxes = np.array([x.box for x in windows]).reshape(-1, 4)
    row_of, rows = _groups(boxes[:, 1::2])
    column_of, columns = _groups(boxes[:, ::2])
    floor_of = len(rows) - 1 - row_of

    placed = []
    for index in np.lexsort((boxes[:, 0], floor_of)).tolist():
        floor, balcony = int(floor_of[index]), _balcony_of(windows[index].box, others)
        if balcony is not None:
            others[balcony] = dataclasses.replace(others[balcony], floor=floor)
            balcony += len(windows)
        place = {"floor": floor, "column": int(column_of[index]), "balcony": balcony}
        placed.append(dataclasses.replace(windows[index], **place))  # type: ignore[arg-type]
    return placed + others, rows[::-1], columns


def _groups(spans: np.ndarray) -> tuple[np.ndarray, list[list[float]]]:
    """Each span's group, in order along the axis, and each group's median span.

    The fullest group is taken first, so a stairwell's windows cannot chain two floors together.
    """
    if not len(spans):
        return np.zeros(0, int), []
    centres, reach = spans.mean(axis=1), APART * np.median(np.diff(spans))
    free, found = np.ones(len(spans), bool), []
    while free.any():
        ranked = np.sort(centres[free])
        counts = np.searchsorted(ranked, ranked + reach, "right") - np.arange(len(ranked))
        start = ranked[counts.argmax()]
        span = np.median(spans[free & (centres >= start) & (centres <= start + reach)], axis=0)
        overlap = np.minimum(spans[:, 1], span[1]) - np.maximum(spans[:, 0], span[0])
        shorter = np.minimum(np.diff(spans)[:, 0], span[1] - span[0])
        free &= (overlap < shorter / 4) & (abs(centres - span.mean()) > reach)
        found.append(span)
    groups = np.array(sorted(found, key=np.mean))
    return abs(centres[:, None] - groups.mean(axis=1)).argmin(axis=1), groups.round(1).tolist()


def _balcony_of(window: Box, elements: Sequence[Element]) -> int | None:
    """The one whose railing is nearest to the window's foot."""
    middle = (window.left + window.right) / 2
    gaps = {
        index: abs(x.box.top - window.bottom)
        for index, x in enumerate(elements)
        if x.kind == "balcony" and x.box.left <= middle <= x.box.right
    }
    nearest = min(gaps, key=gaps.__getitem__, default=None)
    return nearest if nearest is not None and gaps[nearest] < window.height / 2 else None
