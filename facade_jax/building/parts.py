"""The rectangles on a wall, in whole millimetres, and how they are kept apart and on their face."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from facade_jax.lafr.lines import overlapping_pairs

METRE, GRID = 1000, 10
PIER = 20
"""The least wall between two openings, which keeps the shell a manifold."""
SLIVER = 150
DOORSTEP = 900
"""A door or a shop that ends this near the ground reaches it."""
OPENINGS = ("window", "door", "shop")
"""Where two overlap, the earlier kind stays whole."""


class Part(NamedTuple):
    kind: str
    left: int
    bottom: int
    right: int
    top: int

    def span(self, axis: int) -> tuple[int, int]:
        return (self.bottom, self.top) if axis else (self.left, self.right)

    def within(self, axis: int, low: int, high: int) -> "Part":
        kind, left, bottom, right, top = self
        if axis:
            return Part(kind, left, max(bottom, low), right, min(top, high))
        return Part(kind, max(left, low), bottom, min(right, high), top)

    @property
    def sides(self) -> tuple[int, int]:
        return self.right - self.left, self.top - self.bottom


def on_grid(length: float) -> int:
    return GRID * round(length / GRID)


def middles(parts: Sequence[Part]) -> np.ndarray:
    """Their x, and then their y."""
    return np.reshape([part[1:] for part in parts], (-1, 2, 2)).mean(axis=1).T


def fitted(parts: Sequence[Part], outline: shapely.Geometry) -> list[Part]:
    """Those whose middle is on a face, each cut to the largest rectangle that has a pier round it.

    One that stands on the ground needs no pier there.
    """
    room = outline.buffer(-PIER, join_style="mitre")
    shapely.prepare(room)
    found = []
    for part in itertools.compress(parts, shapely.contains_xy(outline, *middles(parts))):
        own: Part | None = part._replace(bottom=max(part.bottom, PIER))
        if own and not room.covers(box := shapely.box(*own[1:])):
            own = _largest_within(own.kind, room & box)
        if own:
            is_standing = own.bottom == PIER and part.bottom <= 0 and part.kind != "window"
            found.append(own._replace(bottom=0) if is_standing else own)
    return found


def _largest_within(kind: str, room: shapely.Geometry) -> Part | None:
    if not room.area:
        return None
    low, high = np.reshape(room.bounds, (2, 2))
    places = np.r_[shapely.get_coordinates(room), np.linspace(low, high, 7)] / GRID
    across, up = (
        itertools.combinations(np.unique([np.floor(x), np.ceil(x)]).astype(int) * GRID, 2)
        for x in places.T
    )
    boxes = np.array([(a, c, b, d) for (a, b), (c, d) in itertools.product(across, up)])
    shapely.prepare(room)
    boxes = boxes[shapely.covers(room, shapely.box(*boxes.T))]
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    return Part(kind, *boxes[areas.argmax()].tolist()) if len(boxes) else None


def apart(parts: Sequence[Part]) -> list[Part]:
    """Each without what the earlier kinds, and the larger ones of its own, take up."""
    kinds = list(dict.fromkeys(part.kind for part in parts))
    parts = [part for part in parts if min(part.sides) >= SLIVER]
    parts.sort(key=lambda x: (kinds.index(x.kind), -math.prod(x.sides), x))
    boxes = np.reshape([part[1:] for part in parts], (-1, 2, 2))
    pieces = [[part] for part in parts]
    pairs = np.transpose(overlapping_pairs(boxes, boxes, PIER)).tolist()
    for own, earlier in sorted(pair for pair in pairs if pair[1] < pair[0]):
        for other in pieces[earlier]:
            if _are_near(parts[own], other):
                pieces[own] = [rest for piece in pieces[own] for rest in _without(piece, other)]
    return sorted(itertools.chain.from_iterable(pieces), key=lambda x: (x.bottom, x.left))


def _are_near(part: Part, other: Part) -> bool:
    spans = ((part.span(axis), other.span(axis)) for axis in (0, 1))
    return all(start - PIER < high and end + PIER > low for (low, high), (start, end) in spans)


def _without(part: Part, other: Part) -> Iterator[Part]:
    """What lies beside the other, or else what lies above and below it, whichever is more."""
    choices = []
    for axis in (0, 1):
        (low, high), (start, end) = part.span(axis), other.span(axis)
        pieces = part.within(axis, low, start - PIER), part.within(axis, end + PIER, high)
        choices.append([piece for piece in pieces if min(piece.sides) >= SLIVER])
    yield from max(choices, key=lambda pieces: sum(math.prod(piece.sides) for piece in pieces))
