"""A facade after its correction. The report's `counting.js` does the same, to the pixel."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from facade_jax.facade.cells import Cells, areas_of, share_of
from facade_jax.facade.corrections import Correction
from facade_jax.facade.layout import Box, Check, Element, Facade, Polygon
from facade_jax.facade.structure import with_balconies
from facade_jax.facade.surfaces import ELSEWHERE, OUTSIDE, ROOF, WALL, WINDOW

type ToPhoto = Callable[[np.ndarray], Polygon]
"""From the corners of a shape in the view to its outline in the photo."""


def check_of(correction: Correction, earlier: Sequence[str] = ()) -> Check:
    """`earlier` is what was corrected before the report."""
    done = {
        "windows": correction.removed or correction.added,
        "wall": correction.wall,
        "storeys": correction.storeys,
        "height": correction.height,
    }
    corrected = (*earlier, *(name for name, value in done.items() if value))
    return Check(correction.review, corrected, correction.storeys, correction.height)


def redrawn(facade: Facade, cells: Cells, correction: Correction, to_photo: ToPhoto) -> Facade:
    """With its windows removed and added and its wall's edges moved, and counted again."""
    found, wall = facade.wall, Box(*correction.wall or facade.wall)
    # An edge that was not moved cuts nothing off, so that dormers still count.
    far = -np.inf, -np.inf, np.inf, np.inf
    limits = Box(*(x if x != was else free for x, was, free in zip(wall, found, far, strict=True)))
    surfaces, hidden = cells.unpacked()
    is_shown = surfaces != OUTSIDE

    def inside(*boxes: Sequence[float]) -> np.ndarray:
        mask = np.zeros(surfaces.shape, bool)
        for box in boxes:
            left, top, right, bottom = np.clip(box, 0, max(mask.shape)).astype(int)
            mask[top:bottom, left:right] = True
        return mask & is_shown

    erase(surfaces, inside(*correction.removed) & (surfaces == WINDOW), found)
    surfaces[inside(wall) & ~inside(found) & (surfaces >= ROOF)] = WALL
    surfaces[inside(*correction.added)] = WINDOW
    surfaces[is_shown & ~inside(limits)] = ELSEWHERE

    kept = [
        element
        for element in facade.elements
        if element.kind != "window" or not any(holds(x, element.box) for x in correction.removed)
    ]
    added = [_window(Box(*box), hidden, to_photo) for box in correction.added]
    elements, floors, columns = in_their_lines(
        [x for x in kept + added if holds(limits, x.box)], facade
    )
    return dataclasses.replace(
        facade,
        wall=wall,
        photo_polygon=to_photo(wall.corners) if correction.wall else facade.photo_polygon,
        elements=elements,
        floors=floors,
        columns=columns,
        areas=areas_of(surfaces, hidden),
        roof_height=facade.roof_height and max(0, round(facade.roof_height + wall.top - found.top)),
        margin=None,
        roofline=facade.roofline if wall.top == found.top else None,
    )


def erase(surfaces: np.ndarray, glass: np.ndarray, wall: Box) -> None:
    """It becomes wall, unless it lies beyond the wall's box and has no wall beside it."""
    for y in np.flatnonzero(glass.any(axis=1)):
        row, x = np.r_[OUTSIDE, surfaces[y], OUTSIDE], np.flatnonzero(glass[y])
        others = np.flatnonzero(row != WINDOW)
        after = np.searchsorted(others, x + 1, "right")
        is_wall = (row[others[after - 1]] == WALL) | (row[others[after]] == WALL)
        is_wall |= (wall.top <= y < wall.bottom) & (wall.left <= x) & (x < wall.right)
        surfaces[y, x] = np.where(is_wall, WALL, ROOF)


def holds(area: Sequence[float], box: Sequence[float]) -> bool:
    """Whether the box's middle lies in the area."""
    return all(area[at] <= (box[at] + box[at + 2]) / 2 < area[at + 2] for at in (0, 1))


def _window(box: Box, hidden: np.ndarray, to_photo: ToPhoto) -> Element:
    share = share_of(box, hidden)
    return Element("window", box, box.corners.tolist(), to_photo(box.corners), 1, share, "added")


def in_their_lines(
    elements: list[Element], facade: Facade
) -> tuple[list[Element], list[list[float]], list[list[float]]]:
    """Each window stays in its row and column, so that one edit cannot regroup the others."""
    windows = [x for x in elements if x.kind == "window"]
    floors, floor_of = _lines(facade.floors, [(x.floor, x.box[1::2]) for x in windows], True)
    columns, column_of = _lines(facade.columns, [(x.column, x.box[::2]) for x in windows], False)
    others = [dataclasses.replace(x, floor=None) for x in elements if x.kind != "window"]
    return with_balconies(windows, floor_of, column_of, others), floors, columns


def _lines(
    spans: list[list[float]], windows: list[tuple[int | None, Sequence[float]]], reverse: bool
) -> tuple[list[list[float]], np.ndarray]:
    """The rows or columns that have a window, and each window's. A new one may start its own."""
    spans, places = list(spans), []
    for place, (low, high) in windows:
        if place is None:
            around = (at for at, x in enumerate(spans) if x[0] <= (low + high) / 2 < x[1])
            if (place := next(around, len(spans))) == len(spans):
                spans.append([low, high])
        places.append(place)
    order = sorted(set(places), key=lambda at: sum(spans[at]), reverse=reverse)
    return [spans[at] for at in order], np.array([order.index(at) for at in places], int)
