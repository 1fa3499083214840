"""Finding the stretches of wall that another footprint stands against."""

import dataclasses

import numpy as np
import shapely

from facade_jax.city.runs import batches, bounds_of, members, spanned
from facade_jax.city.walls import Walls

GAP = 0.5
"""Footprints that are fewer metres apart share a wall, since maps seldom make them touch."""
_WALLS_AT_ONCE = 50_000


def with_party_walls(walls: Walls, polygons: np.ndarray) -> Walls:
    """A wall that is shared in part is divided, so that each is either a party wall or free."""
    tree, bounds = shapely.STRtree(polygons), bounds_of(walls.polygons, len(polygons))
    found = [(np.zeros(0), np.zeros(0), np.zeros(0, int))]
    for first in range(0, len(walls), _WALLS_AT_ONCE):
        own = slice(first, first + _WALLS_AT_ONCE)
        outside = walls.feet(own) + GAP * walls.normals[own, None]
        near, others = tree.query(shapely.linestrings(outside))
        is_other = walls.polygons[near + first] != others
        near, others = near[is_other] + first, others[is_other]
        for batch in batches(bounds[others + 1] - bounds[others]):
            found.append(_covered(walls, bounds, near[batch], others[batch]))
    starts, ends, neighbours = map(np.concatenate, zip(*found, strict=True))
    walls = walls.divided(np.concatenate([starts, ends]))
    middles = walls.chainage[:-1] + walls.lengths / 2
    places, shared = spanned(np.searchsorted(middles, starts), np.searchsorted(middles, ends))
    against = np.full(len(walls), -1)
    against[shared] = neighbours[places]
    return dataclasses.replace(walls, neighbours=against)


def _covered(
    walls: Walls, bounds: np.ndarray, near: np.ndarray, polygons: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where on the chainage a line just outside each wall runs within the polygon, and whose."""
    pairs, edges = members(bounds, polygons)
    own = near[pairs]
    feet = np.stack([walls.starts[edges], walls.ends[edges]]) - walls.starts[own]
    out = np.einsum("fpc,pc->fp", feet, walls.normals[own]) - GAP
    crosses = (out[0] > 0) != (out[1] > 0)
    pairs, edges, own, out = pairs[crosses], edges[crosses], own[crosses], out[:, crosses]
    along = np.einsum("fpc,pc->fp", feet[:, crosses], walls.directions[own])
    along = along[0] + (along[1] - along[0]) * out[0] / (out[0] - out[1])
    places = walls.chainage[own] + along.clip(0, walls.lengths[own])
    # A line enters and leaves a polygon by turns.
    entries, exits = np.lexsort((along, pairs)).reshape(-1, 2).T
    is_inside = places[exits] > places[entries]
    entries, exits = entries[is_inside], exits[is_inside]
    return places[entries], places[exits], walls.buildings[edges[entries]]
