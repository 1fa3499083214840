"""From a facade's layout to a building, in whole millimetres and with its rows and columns aligned.

x runs to the right from the wall's left end, y up from the ground, and z out towards the street.
"""

import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from facade_jax.building.alignment import aligned
from facade_jax.errors import FacadeError
from facade_jax.facade.layout import Facade
from facade_jax.lafr.lines import overlapping_pairs

METRE, GRID = 1000, 10
PIER = 20
"""The least wall between two openings, which keeps the shell a manifold."""
SLIVER = 150
DOORSTEP = 900
"""A door or a shop that ends this near the ground reaches it."""
MANSARD, PITCHED = 0.3, 1.2
"""A roof's run for each unit of its rise, with dormers and without."""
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


@dataclasses.dataclass(frozen=True)
class Massing:
    width: int
    height: int
    """To the eaves."""
    depth: int
    roof_rise: int
    roof_run: int
    """Of the front slope and of the back one. The roof between them is flat."""
    openings: list[Part]
    """None touches another. Each lies wholly below the eaves, or above them as a dormer."""
    balconies: list[Part]
    floors: int
    to_view: np.ndarray = dataclasses.field(compare=False)
    """The homography from x and y to the pixels of the facade's rectified view."""

    def front(self, y: int) -> int:
        """The z of the wall, or of the roof, at this height."""
        return -self.roof_run * max(0, y - self.height) // max(1, self.roof_rise)


def massing_of(facade: Facade, height: float, depth: float, width: float | None = None) -> Massing:
    """The sizes are in metres. Without a `width`, the wall keeps the proportions of its view."""
    wall = facade.wall
    sides = width or height * wall.width / wall.height, height, depth
    across, eaves, deep = (_on_grid(METRE * side) for side in sides)
    if min(across, eaves, deep) < METRE:
        raise FacadeError("the building would be {:.2f} by {:.2f} by {:.2f} metres".format(*sides))
    scales, origin = np.array([across / wall.width, -eaves / wall.height]), (wall.left, wall.bottom)
    to_view = np.vstack([np.c_[np.diag(1 / scales), origin], (0, 0, 1)])

    def parts(kind: str) -> list[Part]:
        boxes = np.reshape([x.box for x in facade.elements if x.kind == kind], (-1, 2, 2))
        boxes = np.sort((boxes - origin) * scales, axis=1)
        spans = np.stack([aligned(boxes[..., axis], GRID) for axis in (0, 1)], axis=-1)
        return [Part(kind, *box) for box in spans.reshape(-1, 4).tolist()]

    placed = (_placed(part, across, eaves) for kind in OPENINGS for part in parts(kind))
    openings = apart(list(placed))
    highest = max((part.top for part in openings), default=0)
    rise = _on_grid(-scales[1] * facade.roof_height)
    rise = max(rise, highest + SLIVER - eaves) if highest > eaves else rise * (rise > SLIVER)
    run = min(_on_grid(rise * (MANSARD if highest > eaves else PITCHED)), _on_grid(0.45 * deep))
    if highest > eaves:
        # At a pitch in whole tenths, a dormer's corners lie exactly in the slope.
        run = min(round(10 * MANSARD), int(4.5 * deep / rise)) * rise // 10 or run
    railings = [x.within(0, 0, across).within(1, 0, eaves + rise) for x in parts("balcony")]
    floors = len(facade.floors)
    return Massing(across, eaves, deep, rise, run, openings, apart(railings), floors, to_view)


def _on_grid(length: float) -> int:
    return GRID * round(length / GRID)


def _placed(part: Part, width: int, eaves: int) -> Part:
    if part.kind != "window" and part.bottom < DOORSTEP:
        part = part._replace(bottom=0)
    is_dormer = part.bottom + part.top > 2 * eaves
    heights = (eaves + PIER, part.top) if is_dormer else (0, eaves - PIER)
    return part.within(0, PIER, width - PIER).within(1, *heights)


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
