"""A building as closed surfaces of flat faces, from which every 3-D format is written."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import shapely

from facade_jax.building.faces import Face, Point, edges_of, strip, turned
from facade_jax.building.massing import Massing, takes_openings
from facade_jax.building.parts import Part, middles

RECESS = {"window": 150, "door": 250, "garage": 250, "shop": 200}
BALCONY_DEPTH, BALCONY_THICKNESS = 600, 40

type Front = Callable[[float, int], int]
"""The z of the building at an x and a y."""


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
    body = massing.body
    hosts = [at for at, face in enumerate(body) if takes_openings(face, massing.wings)]
    body = _opened(body, hosts, massing.openings, massing.front)
    balconies = [list(_balcony(part, massing.front)) for part in massing.balconies]
    if side := massing.side:
        hosts = [at for at, face in enumerate(body) if face.surface == side.surface]
        body = [x._replace(is_pictured=True) if at in hosts else x for at, x in enumerate(body)]

        def wall(*_: float) -> int:
            return massing.width * (side.quarters > 0)

        body = _opened(turned(body, side.quarters), hosts, side.openings, wall)
        body = turned(body, -side.quarters)
        railings = (_balcony(part, wall, side.surface) for part in side.balconies)
        balconies += [turned(faces, -side.quarters) for faces in railings]
    return Shell(body, balconies)


def _opened(
    body: Sequence[Face], hosts: Sequence[int], parts: Sequence[Part], front: Front
) -> list[Face]:
    """With each part cut into the host that it lies on. A dormer stands upright on its slope."""
    faces, places = list(body), middles(parts)
    ground = next(at for at, face in enumerate(body) if face.kind == "ground")
    for at in hosts:
        host = body[at]
        (outline,), (plan,), holes = host.rings, faces[ground].rings, []
        is_wall = host.kind == "wall"
        for part in itertools.compress(parts, shapely.contains_xy(host.elevation, *places)):
            foot, head = (front((part.left + part.right) / 2, y) for y in part.span(1))
            rim = _ring(part, foot, head)
            # A slope may be upright, if the building is very shallow.
            pane = _ring(part, *[foot - RECESS[part.kind] * (foot == head)] * 2)
            faces.append(Face(part.kind, [pane], host.surface))
            reveals = strip(rim, pane)[not part.bottom or foot != head :]
            faces += [Face(host.kind, [x], host.surface, is_wall) for x in reveals]
            if part.bottom:
                holes.append(rim[::-1])
            else:
                outline = _notched(outline, [rim[0], rim[3], rim[2], rim[1]])
                plan = _notched(plan, [rim[1], pane[1], pane[0], rim[0]])
        faces[at] = host._replace(rings=[outline, *holes])
        faces[ground] = faces[ground]._replace(rings=[plan])
    return faces


def _notched(ring: Sequence[Point], notch: Sequence[Point]) -> list[Point]:
    """The notch starts and ends on one of the ring's level edges."""
    (x, *line), after = notch[0], 0
    for after, (start, end) in enumerate(edges_of(ring), start=1):  # noqa: B007
        if [*start[1:]] == [*end[1:]] == line and (start[0] < x) != (end[0] < x):
            break
    return [*ring[:after], *notch, *ring[after:]]


def _balcony(part: Part, wall: Front, surface: str = "balcony") -> Iterator[Face]:
    """A slab, with a railing on three sides."""
    levels = [wall((part.left + part.right) / 2, y) for y in part.span(1)]
    back, front = min(levels), max(levels) + BALCONY_DEPTH
    thickness = BALCONY_THICKNESS

    def level(y: int, inset: int) -> list[Point]:
        left, right, z = part.left + inset, part.right - inset, front - inset
        return [(left, y, back), (left, y, z), (right, y, z), (right, y, back)]

    under, rim = level(part.bottom, 0), level(part.top, 0)
    lip, floor = level(part.top, thickness), level(part.bottom + thickness, thickness)
    against_wall = [under[0], rim[0], lip[0], floor[0], floor[3], lip[3], rim[3], under[3]]
    sides = *strip(under, rim)[:3], *strip(lip, floor)[:3]
    for ring in (*sides, [*rim, *lip[::-1]], floor, under[::-1], against_wall):
        yield Face("balcony", [ring], surface)


def _ring(part: Part, foot: int, head: int) -> list[Point]:
    """Counter-clockwise from the bottom left. `foot` and `head` are the z of its two levels."""
    _, left, bottom, right, top = part
    return [(left, bottom, foot), (right, bottom, foot), (right, top, head), (left, top, head)]
