"""A block as an energy model sees it: storeys, and on each side what lies outside and the glass.

Levels and lengths are in millimetres.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from facade_jax.building.parts import METRE, PIER, Part
from facade_jax.city.district import District
from facade_jax.city.lod3.blocks import Block
from facade_jax.city.lod3.openings import Placed, placed
from facade_jax.facade.scale import USUAL_STOREY

LOWEST_STOREY = 2.0
"""In metres."""
THINNEST, SMALLEST = 50, 20_000
"""Honeybee refuses an opening of under 0.01 square metres."""
ACCOUNTED = 0.85
"""The share of a wall's ratio that its located windows must make up, to stand for all of it."""
MOST_GLASS = 0.9


class Side(NamedTuple):
    start: np.ndarray
    """In metres of the local frame, like `end`."""
    end: np.ndarray
    number: int
    """That of its wall in `walls.csv`."""
    shared_height: float
    """How far up a neighbour stands against it."""
    source: str
    """Of its windows: located, from_ratio, assumed or unknown."""
    parts: list[Part]
    band: float
    """The share of it that is glass, if that is not located."""

    @property
    def length(self) -> float:
        return math.dist(self.start, self.end) * METRE

    def is_shared(self, floor: int, ceiling: int) -> bool:
        return self.shared_height > (floor + ceiling) / 2

    def openings(self, floor: int, ceiling: int) -> list[Part]:
        right, parts = int(self.length) - PIER, self.parts
        if self.band and right > PIER:
            half = self.band * (ceiling - floor) * self.length / (right - PIER) / 2
            middle = (floor + ceiling) / 2
            parts = [Part("window", 0, round(middle - half), right, round(middle + half))]
        inside = (x.within(0, PIER, right).within(1, floor + PIER, ceiling - PIER) for x in parts)
        return [x for x in inside if min(x.sides) >= THINNEST and math.prod(x.sides) > SMALLEST]

    def corners(self, left: float, bottom: float, right: float, top: float) -> np.ndarray:
        """(4, 3), in metres: counter-clockwise from outside."""
        shares = np.array([left, right, right, left])[:, None] / self.length
        levels = np.array([bottom, bottom, top, top]) / METRE
        return np.c_[self.start + shares * (self.end - self.start), levels]


def sides_of(district: District, block: Block) -> list[Side]:
    footprints = district.footprints
    tree = shapely.STRtree(shapely.linestrings(footprints.walls.feet(block.walls)))
    openings = placed(district, block.walls.tolist(), lambda x: x * METRE, block.height)
    usual = district.building_row(block.building)["window_wall_ratio"]
    sides = []
    for ring in block.rings:
        for start, end in itertools.pairwise([*ring, ring[0]]):
            wall = int(block.walls[tree.nearest(shapely.Point((start + end) / 2))])
            shared = _shared_height(district, wall)
            side = Side(start, end, footprints.number_of(wall), shared, "unknown", [], 0)
            sides.append(_glazed(side, district, wall, openings, usual))
    return sides


def _shared_height(district: District, wall: int) -> float:
    """A neighbour of unknown height is taken to be as high."""
    footprints, walls = district.footprints, district.footprints.walls
    if not walls.is_party[wall]:
        return 0
    others = footprints.walls_of(walls.neighbours[wall])
    beyond = shapely.Point((walls.starts[wall] + walls.ends[wall]) / 2)
    distances = shapely.distance(shapely.linestrings(walls.feet(others)), beyond)
    distances[walls.polygons[others] == walls.polygons[wall]] = np.inf
    height = district.wall_height(others[distances.argmin()]) or district.height_of(others)
    return (height or math.inf) * METRE


def _glazed(
    side: Side, district: District, wall: int, openings: Placed, usual: float | None
) -> Side:
    own = district.measures(wall)
    if own.window_wall_ratio is None and not own.openings:
        if usual is None:
            return side
        return side._replace(source="assumed", band=min(usual, MOST_GLASS))
    gross = district.footprints.walls.lengths[wall] * (district.wall_height(wall) or math.inf)
    windows, shops = (
        sum((x.right - x.left) * (x.top - x.bottom) for x in own.openings if x.kind == kind) / gross
        for kind in ("window", "shop")
    )
    if windows < ACCOUNTED * (ratio := own.window_wall_ratio or 0):
        return side._replace(source="from_ratio", band=min(ratio + shops, MOST_GLASS))
    direction = (side.end - side.start) * METRE / side.length
    parts = openings.on(side.start * METRE, direction)
    return side._replace(
        source="located", parts=[x for x in parts if x.right > 0 and x.left < side.length]
    )


def levels_of(district: District, block: Block, sides: Sequence[Side]) -> list[int]:
    """From the ground to the eaves. Each floor is near its even place, and cuts least glass."""
    storeys = district.storeys_of(block.walls) or round(block.height / USUAL_STOREY)
    storeys = max(1, min(storeys, int(block.height / LOWEST_STOREY)))
    pitch = block.height * METRE / storeys
    left, bottom, right, top = np.reshape([x[1:] for own in sides for x in own.parts], (-1, 4)).T
    shifts = np.array(sorted(range(-30, 31), key=abs)) / 100
    levels = [0]
    for storey in range(1, storeys):
        choices = ((storey + shifts) * pitch).round()[:, None]
        cuts = ((bottom - PIER < choices) & (choices < top + PIER)) @ (right - left)
        levels.append(int(choices[cuts.argmin(), 0]))
    return [*levels, round(block.height * METRE)]
