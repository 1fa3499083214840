"""Rendered districts whose walls are CMP's photos, with their labels as the truth."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from facade_jax.city.choice import SHORTEST_WALL
from facade_jax.city.looking import Streets
from facade_jax.city.poses import Station
from facade_jax.city.rendered import FRAME, RenderedDistrict
from facade_jax.data.datasets.facades import open_source
from facade_jax.data.synthesis import CLASSES
from facade_jax.data.synthesis.district import Front, House, plan_town
from facade_jax.imaging.projections import bearings_of, wrapped
from facade_jax.imaging.surroundings import blank_margins
from facade_jax.inference.zoom import usual_side

WINDOW_SIDE = 1.6
"""CMP has no scale, so a facade's usual window is given this side in metres, as a square."""
HEIGHTS, MOST_BLANK = (7, 26), 0.02
NEAR, OBLIQUE = 30, math.radians(75)


class TrueWall(NamedTuple):
    house: int
    length: float
    height: float
    ratio: float


def cmp_fronts(sets: Path, part: str) -> list[Front]:
    """Each facade's labelled box, unless it holds blank margins or is of an unusual height."""
    cmp, fronts = open_source(sets, "cmp"), []
    table = np.uint8([CLASSES.index(x if x in CLASSES else "wall") for x in cmp.classes])
    for stem in cmp.parts[part]:
        photo, labels = cmp.photo(stem), cmp.labels(stem)
        is_built = labels != cmp.classes.index("background")
        rows, columns = (
            np.flatnonzero(is_built.mean(x) > 0.6 * is_built.mean(x).max()) for x in (1, 0)
        )
        box = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
        side = usual_side(labels[box] == cmp.classes.index("window"))
        if side and blank_margins(photo)[box].mean() <= MOST_BLANK and is_built[box].mean() > 0.98:
            height, length = np.multiply(labels[box].shape, WINDOW_SIDE / side)
            if HEIGHTS[0] <= height <= HEIGHTS[1]:
                fronts.append(Front(photo[box].copy(), table[labels[box]], length, height))
    return fronts


def district_of(
    fronts: list[Front],
    seed: int,
    sides: tuple[float, float],
    metres_off: float,
    field_of_view: float | None,
) -> RenderedDistrict:
    town = plan_town(np.random.default_rng(seed), fronts, sides=sides)
    if field_of_view:  # One photo looks ahead and to the left, and one back and to the left.
        turned = [town.stops + np.array([0, 0, turn]) for turn in (-45, 135)]
        town = town._replace(stops=np.vstack(turned))
    return RenderedDistrict(town, seed, metres_off=metres_off, field_of_view=field_of_view)


def true_walls(district: RenderedDistrict, streets: Streets) -> dict[int, TrueWall]:
    """By index, the free walls that a camera sees well from its true place."""
    walls, found = streets.footprints.walls, {}
    stations = list(map(district.true_station, range(len(district.poses))))
    for wall in np.flatnonzero(~walls.is_party & (walls.lengths >= SHORTEST_WALL)).tolist():
        ends = np.array([walls.starts[wall], walls.ends[wall]])
        points = np.linspace(*ends + 0.05 * walls.normals[wall], 41)[1::2]
        if any(_sees(x, points, walls.normals[wall], streets) for x in stations):
            house = district.town.houses[number := int(walls.buildings[wall])]
            own = FRAME.points(*streets.footprints.frame.positions(ends))
            found[wall] = TrueWall(number, walls.lengths[wall], house.height, _ratio(house, own))
    return found


def _sees(station: Station, points: np.ndarray, normal: np.ndarray, streets: Streets) -> bool:
    """By Shapely's own geometry, and not by the rays that are being scored."""
    ways = points - station.place
    distances, turns = np.hypot(*ways.T), wrapped(bearings_of(ways) - station.bearing)
    is_fair = (-ways @ normal >= distances * math.cos(OBLIQUE)) & (abs(turns) <= station.across / 2)
    if (is_fair := is_fair & (distances <= NEAR)).mean() < 0.5:
        return False
    rays = shapely.linestrings(np.stack(np.broadcast_arrays(station.place, points), axis=1))
    is_blocked = shapely.intersects(rays[:, None], streets.footprints.polygons).any(axis=1)
    return bool((is_fair & ~is_blocked).mean() >= 0.5)


def _ratio(house: House, ends: np.ndarray) -> float:
    """Of the stretch of its side that lies between two points."""
    outline = shapely.LinearRing(house.corners)
    limits = np.cumsum([0, *np.hypot(*np.diff(outline.coords, axis=0).T)])
    middle, half = outline.project(shapely.Point(ends.mean(axis=0))), math.dist(*ends) / 2
    side = int(np.searchsorted(limits, middle)) - 1
    labels = house.fronts[side].labels
    span = np.interp([middle - half, middle + half], limits[side : side + 2], [0, labels.shape[1]])
    return float(np.mean(labels[:, int(span[0]) : math.ceil(span[1])] == CLASSES.index("window")))
