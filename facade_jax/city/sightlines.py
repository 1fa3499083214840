"""Casting level rays from a camera to the walls round it."""

import math
from typing import NamedTuple, Self

import numpy as np
import shapely

from facade_jax.city.poses import Station
from facade_jax.city.runs import bounds_of, members
from facade_jax.city.walls import Walls

REACH = 50
"""Walls that are more metres away show too little to be measured."""
MOST_OBLIQUE = math.radians(78)
RAY_STEP = math.radians(0.5)
CLEARANCE = 1.5
"""How many metres from its wall a camera is put, if its pose lies within a footprint."""


class Hits(NamedTuple):
    """For each ray, the first wall that faces it."""

    walls: np.ndarray
    """Counts the walls of a `Vicinity`, and is -1 where there is none."""
    distances: np.ndarray
    along: np.ndarray
    """The metres from the wall's left end."""


class Vicinity(NamedTuple):
    """The few walls round one camera."""

    indices: np.ndarray
    """Among the district's walls."""
    starts: np.ndarray
    directions: np.ndarray
    lengths: np.ndarray
    is_party: np.ndarray

    def taking(self, chosen: np.ndarray) -> Self:
        return type(self)(*(x[chosen] for x in self))

    def feet(self, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far the place is to the right of each wall's left end, and in front of the wall."""
        (east, north), (run, rise) = (place - self.starts).T, self.directions.T
        return east * run + north * rise, east * rise - north * run

    def cast(self, place: np.ndarray, bearings: np.ndarray) -> Hits:
        along, out = self.feet(place)
        facing = np.flatnonzero(out > 0)
        if not len(facing):
            return Hits(np.full(len(bearings), -1), *np.full((2, len(bearings)), np.inf))
        rays = np.stack([np.sin(bearings), np.cos(bearings)], axis=1).astype(np.float32)
        directions = self.directions[facing].T.astype(np.float32)
        closing = rays @ (directions[::-1] * np.array([[-1], [1]], np.float32))
        distances = out[facing].astype(np.float32) / np.maximum(closing, 1e-6)
        places = along[facing].astype(np.float32) + distances * (rays @ directions)
        distances[(closing <= 1e-6) | (places < 0) | (places > self.lengths[facing])] = np.inf
        first = np.arange(len(rays)), distances.argmin(axis=1)
        walls = np.where(np.isfinite(distances[first]), facing[first[1]], -1)
        return Hits(walls, distances[first], places[first])

    def spans(self, station: Station) -> tuple[np.ndarray, np.ndarray]:
        """The free walls that it sees well enough, and (n, 2): between which metres along each."""
        count = max(2, round(station.across / RAY_STEP))
        bearings = station.bearing + ((np.arange(count) + 0.5) / count - 0.5) * station.across
        hits, (_, out) = self.cast(station.place, bearings), self.feet(station.place)
        walls, distances, along = (x[hits.distances <= REACH] for x in hits)
        cosines = out[walls] / distances
        is_good = (cosines >= math.cos(MOST_OBLIQUE)) & ~self.is_party[walls]
        walls, along, half = (x[is_good] for x in (walls, along, distances * RAY_STEP / cosines))
        lefts, rights = np.full(len(out), np.inf), np.full(len(out), -np.inf)
        np.minimum.at(lefts, walls, along - half)
        np.maximum.at(rights, walls, along + half)
        seen = np.flatnonzero(rights > lefts)
        return seen, np.c_[lefts[seen], rights[seen]].clip(0, self.lengths[seen, None])


class Sightlines:
    """A district's walls, indexed so that a camera's work does not grow with their number."""

    def __init__(self, walls: Walls, polygons: np.ndarray) -> None:
        self.walls, self._polygons = walls, shapely.STRtree(polygons)
        self._bounds = bounds_of(walls.polygons, len(polygons))

    def around(self, place: np.ndarray, reach: float = REACH) -> Vicinity:
        near = np.sort(self._polygons.query(shapely.box(*place - reach, *place + reach)))
        walls, (_, own) = self.walls, members(self._bounds, near)
        parts = walls.starts, walls.directions, walls.lengths, walls.is_party
        vicinity = Vicinity(own, *(x[own] for x in parts))
        return vicinity.taking(_gaps(vicinity, place) <= reach)

    def are_indoors(self, places: np.ndarray) -> np.ndarray:
        near = self._polygons.query(shapely.box(*places.min(axis=0), *places.max(axis=0)))
        return shapely.intersects_xy(self._polygons.geometries[near, None], *places.T).any(axis=0)

    def outdoors(self, place: np.ndarray) -> np.ndarray:
        """A rough pose may lie within a house, but the camera stood before its nearest wall."""
        if not self.are_indoors(place[None])[0]:
            return place
        free = (near := self.around(place)).taking(~near.is_party)
        if not len(free.indices):
            return place
        wall = int(_gaps(free, place).argmin())
        (run, rise), along = free.directions[wall], free.feet(place)[0].clip(0, free.lengths)[wall]
        return (
            free.starts[wall] + along * free.directions[wall] + CLEARANCE * np.array([rise, -run])
        )


def _gaps(vicinity: Vicinity, place: np.ndarray) -> np.ndarray:
    along, out = vicinity.feet(place)
    return np.hypot(along - along.clip(0, vicinity.lengths), out)
