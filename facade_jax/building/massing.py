"""From a facade's layout to a building, in whole millimetres and with its rows and columns aligned.

x runs to the right from the wall's left end, y up from the ground, and z out towards the street.
"""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from facade_jax.building.alignment import aligned
from facade_jax.building.body import body_of
from facade_jax.building.corner import Corner
from facade_jax.building.faces import Face, turned
from facade_jax.building.parts import (
    DOORSTEP,
    GRID,
    METRE,
    OPENINGS,
    SLIVER,
    Part,
    apart,
    fitted,
    middles,
    on_grid,
)
from facade_jax.building.wings import Wing, wing_at, wings_of, with_porches
from facade_jax.errors import FacadeError
from facade_jax.facade.camera import placing, project
from facade_jax.facade.layout import Facade

MANSARD = 3
"""Its run, in tenths of its rise."""
LOWEST_MANSARD = 9000
"""Over lower eaves, a roof with dormers is pitched."""
GARAGE = 2200
"""A door this wide, and wider than it is tall, is a garage's."""
QUOIN = 300
"""Between the front and the side's openings, so that their recesses do not meet."""


class Side(NamedTuple):
    """The second wall of a corner. Its parts' x is that of the building when it is `turned`."""

    quarters: int
    openings: list[Part]
    balconies: list[Part]
    to_view: np.ndarray

    @property
    def surface(self) -> str:
        return "right" if self.quarters > 0 else "left"


@dataclasses.dataclass(frozen=True)
class Massing:
    width: int
    height: int
    """To the eaves that were measured. A wing's may be others."""
    depth: int
    wings: list[Wing]
    """Side by side, from the left."""
    porches: list[Wing]
    """The porches and garages that lean on the wings."""
    openings: list[Part]
    """None touches another. Each lies wholly on one wall, or on one slope as a dormer."""
    balconies: list[Part]
    floors: int
    to_view: np.ndarray = dataclasses.field(compare=False)
    """The homography from x and y to the pixels of the facade's rectified view."""
    side: Side | None = dataclasses.field(default=None, compare=False)

    @property
    def body(self) -> list[Face]:
        return body_of(self.wings, self.porches, self.depth)

    @property
    def top(self) -> int:
        return max(x.eaves + max([x.rise, *(own.rise for own in x.gables)]) for x in self.wings)

    def front(self, x: float, y: int) -> int:
        """The z of the wall there, or of a roof with dormers."""
        wing, porch = wing_at(self.wings, x), wing_at(self.porches, x)
        assert wing
        if porch and y <= porch.wall_top(x):
            return porch.front
        is_roof = wing.run and y > wing.wall_top(x)
        return wing.front + (-(wing.run or 0) * (y - wing.eaves) // wing.rise if is_roof else 0)


def takes_openings(face: Face, wings: Sequence[Wing]) -> bool:
    slopes = [f"slope {wing.left}" for wing in wings if wing.run is not None]
    return face.surface in ("front", "projection", *slopes)


def massing_of(
    facade: Facade,
    height: float,
    depth: float,
    width: float | None = None,
    corner: Corner | None = None,
) -> Massing:
    """The sizes are in metres. Without a `width`, the wall keeps the proportions of its view."""
    wall = facade.wall
    sides = width or height * wall.width / wall.height, height, depth
    across, eaves, deep = (on_grid(METRE * side) for side in sides)
    if min(across, eaves, deep) < METRE:
        raise FacadeError("the building would be {:.2f} by {:.2f} by {:.2f} metres".format(*sides))
    to_view = np.array(
        [(wall.width / across, 0, wall.left), (0, -wall.height / eaves, wall.bottom), (0, 0, 1)]
    )
    rise = on_grid(facade.roof_height * eaves / wall.height)
    whole = Wing(0, across, eaves, rise * (rise > SLIVER))
    openings = _openings(facade, to_view)
    wings, porches = _shapes(facade, to_view, whole, openings)
    if corner:
        wings = _with_gable_end(wings, corner, corner.to_view(to_view))
    wings = [_with_dormers(wing, openings, deep) for wing in wings]
    body = body_of(wings, porches, deep)
    openings = _placed(openings, [face for face in body if takes_openings(face, wings)])
    railings = apart([_below_roof(x, wings) for x in _parts(facade, to_view, "balcony")])
    side = _side(corner, corner.to_view(to_view), body, wings, deep) if corner else None
    floors = len(facade.floors)
    return Massing(across, eaves, deep, wings, porches, openings, railings, floors, to_view, side)


def _shapes(
    facade: Facade, to_view: np.ndarray, whole: Wing, openings: Sequence[Part] = ()
) -> tuple[list[Wing], list[Wing]]:
    """The wings and the porches."""
    if not (line := facade.roofline):
        return [whole], []
    (across, _, left), (_, up, ground), _ = to_view
    x = ((np.arange(len(line.wall)) + 0.5) * facade.width / len(line.wall) - left) / across
    inside = (x > whole.left) & (x < whole.right)
    wall, roof, low_wall, low_roof = (
        (np.array(own or [None] * len(x), float)[inside] - ground) / up
        for own in (line.wall, line.roof, line.porch_wall, line.porch_roof)
    )
    wings = wings_of(x[inside], wall, roof, whole)
    return with_porches(wings, x[inside], low_wall, low_roof, openings)


def _with_gable_end(wings: list[Wing], corner: Corner, to_view: np.ndarray) -> list[Wing]:
    """A gable on the side shows the ridge's true height, which the front foreshortens or hides."""
    at = -1 if corner.quarters > 0 else 0
    wall = corner.facade.wall
    (left, _), (right, _) = project(np.linalg.inv(to_view), wall.corners[:2])
    whole = Wing(0, on_grid(right - left), wings[at].eaves)
    ends, _ = _shapes(corner.facade, to_view @ placing(1, -left, 0), whole)
    peaks = [x.eaves + own.rise for x in ends for own in x.gables if own.half > whole.right / 3]
    if not peaks or wings[at].gables or max(peaks) < whole.eaves + METRE:
        return wings
    hips = (wings[at].hips[0], 0) if at else (0, wings[at].hips[1])
    wings = list(wings)
    wings[at] = wings[at]._replace(rise=max(peaks) - whole.eaves, hips=hips)
    return wings


def _parts(facade: Facade, to_view: np.ndarray, kind: str) -> list[Part]:
    boxes = np.reshape([x.box for x in facade.elements if x.kind == kind], (-1, 2, 2))
    boxes = np.sort(project(np.linalg.inv(to_view), boxes), axis=1)
    spans = np.stack([aligned(boxes[..., axis], GRID) for axis in (0, 1)], axis=-1)
    return [Part(kind, *box) for box in spans.reshape(-1, 4).tolist()]


def _openings(facade: Facade, to_view: np.ndarray) -> list[Part]:
    def settled(part: Part) -> Part:
        width, height = part.sides
        if part.kind == "door" and width >= max(GARAGE, height):
            part = part._replace(kind="garage")
        is_standing = part.kind != "window" and part.bottom < DOORSTEP
        return part._replace(bottom=0) if is_standing else part

    return [settled(part) for kind in OPENINGS for part in _parts(facade, to_view, kind)]


def _placed(parts: Sequence[Part], faces: Sequence[Face]) -> list[Part]:
    kinds = list(dict.fromkeys(part.kind for part in parts))
    placed = [part for face in faces for part in fitted(parts, face.elevation)]
    return apart(sorted(placed, key=lambda part: kinds.index(part.kind)))


def _with_dormers(wing: Wing, openings: Sequence[Part], depth: int) -> Wing:
    """Its roof rises to hold the openings that lie above its wall."""
    tops = [
        part.top
        for part, (x, y) in zip(openings, middles(openings).T, strict=True)
        if wing.left <= x < wing.right and y > wing.wall_top(x) and min(part.sides) >= SLIVER
    ]
    if not tops:
        return wing
    rise = max(wing.rise, max(tops) + SLIVER - wing.eaves)
    # At a pitch in whole tenths, a dormer's corners lie exactly in the slope.
    tenths = int(4.9 * (depth + wing.front) / rise)
    if wing.eaves >= LOWEST_MANSARD:
        tenths = min(tenths, MANSARD)
    return wing._replace(rise=rise, hips=(0, 0), run=tenths * rise // 10)


def _below_roof(part: Part, wings: Sequence[Wing]) -> Part:
    part = part.within(0, 0, wings[-1].right)
    x = (part.left + part.right) / 2
    wing = wing_at(wings, x) or wings[0]
    top = max(on_grid(float(wing.wall_top(x))), wing.eaves + wing.rise * (wing.run is not None))
    return part.within(1, 0, top)


def _side(
    corner: Corner, to_view: np.ndarray, body: Sequence[Face], wings: Sequence[Wing], depth: int
) -> Side:
    side = Side(corner.quarters, [], [], to_view)
    wing = wings[-1 if side.quarters > 0 else 0]
    walls = turned([face for face in body if face.surface == side.surface], side.quarters)
    span = sorted(side.quarters * x for x in (QUOIN, depth))
    # Under a gable of the front, a recess might break through the roof.
    top = wing.eaves + wing.rise * (not wing.gables and wing.run is None)
    openings, railings = (
        [part.within(0, *span).within(1, 0, top) for part in own]
        for own in (_openings(corner.facade, to_view), _parts(corner.facade, to_view, "balcony"))
    )
    outline = shapely.union_all([face.elevation for face in walls])
    openings = _placed([part for part in openings if min(part.sides) > 0], walls)
    return side._replace(openings=openings, balconies=apart(fitted(apart(railings), outline)))
