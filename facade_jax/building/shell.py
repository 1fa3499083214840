"""A building as closed surfaces of flat faces, from which every 3-D format is written."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from facade_jax.building.massing import Massing, Part

RECESS = {"window": 150, "door": 250, "shop": 200}
BALCONY_DEPTH, BALCONY_THICKNESS = 600, 40

Point = tuple[int, int, int]


class Face(NamedTuple):
    kind: str
    """wall, roof, ground, balcony, or an opening's."""
    rings: Sequence[Sequence[Point]]
    """The outline, counter-clockwise from outside, and then any holes, clockwise."""
    surface: str
    """Shared by the faces of one wall or slope, and by the openings in it."""
    is_pictured: bool = True
    """Whether the photo shows it, or what is next to it."""

    @property
    def normal(self) -> np.ndarray:
        points = np.array(self.rings[0], float) - self.rings[0][0]
        x, y, z = points.T
        next_x, next_y, next_z = np.roll(points, -1, axis=0).T
        area = np.array([y @ next_z - z @ next_y, z @ next_x - x @ next_z, x @ next_y - y @ next_x])
        return area / np.linalg.norm(area)


@dataclasses.dataclass(frozen=True)
class Shell:
    body: list[Face]
    balconies: list[list[Face]]

    @functools.cached_property
    def faces(self) -> list[Face]:
        return [*self.body, *itertools.chain.from_iterable(self.balconies)]

    @functools.cached_property
    def normals(self) -> np.ndarray:
        return np.array([face.normal for face in self.faces])


def shell_of(massing: Massing) -> Shell:
    body = [*_front(massing), *_roof(massing), *_other_sides(massing)]
    return Shell(body, [list(_balcony(massing, part)) for part in massing.balconies])


def _front(massing: Massing) -> Iterator[Face]:
    """With the ground, in which an opening that reaches it makes a notch too."""
    width, height, depth = massing.width, massing.height, massing.depth
    openings = [part for part in massing.openings if part.top < height]
    foot, plan, holes = [(0, 0, 0)], [(0, 0, 0)], []
    for part in openings:
        rim, pane = _ring(part, 0, 0), _ring(part, *[-RECESS[part.kind]] * 2)
        yield Face(part.kind, [pane], "front")
        yield from (Face("wall", [x], "front") for x in strip(rim, pane)[not part.bottom :])
        if part.bottom:
            holes.append(rim[::-1])
        else:
            foot += [rim[0], rim[3], rim[2], rim[1]]
            plan += [rim[0], pane[0], pane[1], rim[1]]
    outline = [*foot, (width, 0, 0), (width, height, 0), (0, height, 0)]
    yield Face("wall", [outline, *holes], "front")
    plan += [(width, 0, 0), (width, 0, -depth), (0, 0, -depth)]
    yield Face("ground", [plan[::-1]], "ground", False)


def _roof(massing: Massing) -> Iterator[Face]:
    """The front slope. A dormer's window stands upright on it."""
    if not massing.roof_rise:
        return
    holes = []
    for part in (part for part in massing.openings if part.bottom > massing.height):
        foot = massing.front(part.bottom)
        rim = _ring(part, foot, min(foot - 1, massing.front(part.top)))
        pane = _ring(part, foot, foot)
        holes.append(rim[::-1])
        yield Face(part.kind, [pane], "slope")
        yield from (Face("roof", [x], "slope", False) for x in strip(rim, pane)[1:])
    whole = Part("roof", 0, massing.height, massing.width, massing.height + massing.roof_rise)
    yield Face("roof", [_ring(whole, 0, -massing.roof_run), *holes], "slope")


def _other_sides(massing: Massing) -> Iterator[Face]:
    eaves, back, run = massing.height, -massing.depth, massing.roof_run
    ridge = [(eaves + massing.roof_rise, z) for z in (-run, back + run) if massing.roof_rise]
    profile = [(0, 0), (eaves, 0), *ridge, (eaves, back), (0, back)]
    left, right = ([(x, y, z) for y, z in profile] for x in (0, massing.width))
    yield Face("wall", [left], "left", False)
    yield Face("wall", [right[::-1]], "right", False)
    *slopes, rear, _ = strip(right, left)[2 if ridge else 1 :]
    yield from (Face("roof", [x], f"roof {n}", False) for n, x in enumerate(slopes))
    yield Face("wall", [rear], "back", False)


def _balcony(massing: Massing, part: Part) -> Iterator[Face]:
    """A slab, with a railing on three sides."""
    back, front = massing.front(part.top), massing.front(part.bottom) + BALCONY_DEPTH
    thickness = BALCONY_THICKNESS

    def level(y: int, inset: int) -> list[Point]:
        left, right, z = part.left + inset, part.right - inset, front - inset
        return [(left, y, back), (left, y, z), (right, y, z), (right, y, back)]

    under, rim = level(part.bottom, 0), level(part.top, 0)
    lip, floor = level(part.top, thickness), level(part.bottom + thickness, thickness)
    against_wall = [under[0], rim[0], lip[0], floor[0], floor[3], lip[3], rim[3], under[3]]
    sides = *strip(under, rim)[:3], *strip(lip, floor)[:3]
    for ring in (*sides, [*rim, *lip[::-1]], floor, under[::-1], against_wall):
        yield Face("balcony", [ring], "balcony")


def _ring(part: Part, foot: int, head: int) -> list[Point]:
    """Counter-clockwise from the bottom left. `foot` and `head` are the z of its two levels."""
    _, left, bottom, right, top = part
    return [(left, bottom, foot), (right, bottom, foot), (right, top, head), (left, top, head)]


def strip(first: Sequence[Point], second: Sequence[Point]) -> list[list[Point]]:
    """The faces that join two rings. They run along the first, and against the second."""
    corners = ((at, (at + 1) % len(first)) for at in range(len(first)))
    return [list(dict.fromkeys([first[a], first[b], second[b], second[a]])) for a, b in corners]
