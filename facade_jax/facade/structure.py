"""Arranging a facade's elements: floors, columns, and the balcony of each window."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from facade_jax.facade.crowds import crowds
from facade_jax.facade.layout import Element
from facade_jax.lafr.lines import overlapping_pairs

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
    row_of, rows = grouped(boxes[:, 1::2])
    column_of, columns = grouped(boxes[:, ::2])
    return with_balconies(windows, len(rows) - 1 - row_of, column_of, others), rows[::-1], columns


def with_balconies(
    windows: Sequence[Element], floor_of: np.ndarray, column_of: np.ndarray, others: list[Element]
) -> list[Element]:
    """The windows in their places, floor by floor, and then the other elements."""
    boxes = np.array([x.box for x in windows]).reshape(-1, 4)
    placed, balconies = [], _balconies_of(boxes, others)
    for index in np.lexsort((boxes[:, 0], floor_of)).tolist():
        floor, balcony = int(floor_of[index]), balconies.get(index)
        if balcony is not None:
            others[balcony] = dataclasses.replace(others[balcony], floor=floor)
            balcony += len(windows)
        place = {"floor": floor, "column": int(column_of[index]), "balcony": balcony}
        placed.append(dataclasses.replace(windows[index], **place))  # type: ignore[arg-type]
    return placed + others


def grouped(spans: np.ndarray) -> tuple[np.ndarray, list[list[float]]]:
    """Each span's group, in order along the axis, and each group's median span.

    The fullest group is taken first, so a stairwell's windows cannot chain two floors together.
    """
    if not len(spans):
        return np.zeros(0, int), []
    centres, lengths = spans.mean(axis=1), np.diff(spans)[:, 0]
    reach, longest = APART * np.median(lengths), lengths.max()
    order, free, found = np.argsort(centres), np.ones(len(spans), bool), []
    ranked, spans, lengths = centres[order], spans[order], lengths[order]
    for crowd in crowds(ranked, reach, free):
        span = np.median(spans[crowd], axis=0)
        near = slice(*np.searchsorted(ranked, span.mean() + np.array([-1, 1]) * (longest + 1)))
        overlap = np.minimum(spans[near, 1], span[1]) - np.maximum(spans[near, 0], span[0])
        shorter = np.minimum(lengths[near], span[1] - span[0])
        free[near] &= (overlap < shorter / 4) & (abs(ranked[near] - span.mean()) > reach)
        found.append(span)
    groups = np.array(sorted(found, key=np.mean))
    middles = groups.mean(axis=1)
    return np.searchsorted((middles[:-1] + middles[1:]) / 2, centres), groups.round(1).tolist()


def _balconies_of(windows: np.ndarray, elements: Sequence[Element]) -> dict[int, int]:
    """For each box that has one: the balcony whose railing is nearest to its foot."""
    left, top, right, bottom = windows.T
    middle, reach = (left + right) / 2, (bottom - top) / 2
    feet = np.c_[middle, bottom - reach, middle, bottom + reach].reshape(-1, 2, 2)
    rails = np.reshape([(*x.box[:3], x.box.top) for x in elements], (-1, 2, 2))
    own, other = overlapping_pairs(feet, rails)
    gaps = abs(rails[other, 0, 1] - bottom[own])
    nearest_last = sorted(zip(gaps, other.tolist(), own.tolist(), strict=True), reverse=True)
    return {
        window: index
        for gap, index, window in nearest_last
        if gap < reach[window] and elements[index].kind == "balcony"
    }
