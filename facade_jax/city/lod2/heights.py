"""The height of each wall of a footprint, from the faces of a city model that stand on it."""

import dataclasses

import numpy as np

from facade_jax.city.lod2.model import CityModel
from facade_jax.city.placement import Placement
from facade_jax.city.runs import batches, bounds_of, members, spanned
from facade_jax.city.walls import SHORTEST_PIECE, STRAIGHT, Walls

SPACING = 0.1
"""The metres between the places at which a wall's top is looked up."""
STEP = 1.0
"""A wall is divided where its top jumps by more metres."""
LOWEST = 0.5


def with_heights(walls: Walls, parts: np.ndarray, model: CityModel, placement: Placement) -> Walls:
    """To the lowest point of each one's top, so a gable is left out.

    `parts` has, for each polygon, its place among all the model's parts.
    """
    edges, bounds = _edges(model, placement)
    work = np.diff(bounds)[parts[walls.polygons]] + walls.lengths / SPACING
    return Walls.joined([_measured(walls[x], edges, bounds, parts) for x in batches(work)])


def _measured(walls: Walls, edges: np.ndarray, bounds: np.ndarray, parts: np.ndarray) -> Walls:
    places, tops, feet = _profiles(walls, edges, bounds, parts[walls.polygons])
    is_step = abs(np.diff(tops)) > STEP
    is_step &= np.diff(np.searchsorted(walls.chainage, places)) == 0
    steps = (places[1:] + places[:-1])[is_step] / 2
    walls = walls.divided(steps)
    owners = np.searchsorted(walls.chainage, places) - 1

    # A step that was too near another, or a corner, to get a wall of its own must not set the top.
    stepped = np.searchsorted(walls.chainage, steps) - 1
    is_left = (
        np.minimum(steps - walls.chainage[stepped], walls.chainage[stepped + 1] - steps) > 1e-3
    )
    near = np.searchsorted(places, steps[is_left, None] + (-SHORTEST_PIECE, SHORTEST_PIECE))
    step, beside = spanned(*near.T)
    is_clear = np.ones(len(places), bool)
    is_clear[beside[owners[beside] == stepped[is_left][step]]] = False

    eaves, highest, ground = np.full((3, len(walls)), np.nan)
    np.fmin.at(eaves, owners[is_clear], tops[is_clear])
    np.fmax.at(highest, owners, tops)
    np.fmin.at(ground, owners, feet)
    heights = np.where(eaves - ground >= LOWEST, eaves, highest) - ground
    heights[heights < LOWEST] = np.nan
    return dataclasses.replace(walls, heights=heights, elevations=ground)


def _edges(model: CityModel, placement: Placement) -> tuple[np.ndarray, np.ndarray]:
    """(edges, 2, 3), in the local frame: those of the walls' outlines; and each part's run."""
    names = [name for own in model.buildings.values() for name in own]
    found = []
    for name in names:
        rings = (face.rings[0] for face in model.faces(name) if face.kind == "wall")
        pairs = [(ring[at - 1], ring[at]) for ring in rings for at in range(len(ring))]
        found.append(np.reshape([x for x in pairs if x[0][:2] != x[1][:2]], (-1, 2, 3)))
    edges = np.concatenate(found) * model.scale + model.origin
    edges[..., :2], edges[..., 2] = placement.to_frame(edges), edges[..., 2] * model.units[2]
    owners = np.repeat(np.arange(len(names)), [len(x) for x in found])
    return edges, bounds_of(owners, len(names))


def _profiles(
    walls: Walls, edges: np.ndarray, bounds: np.ndarray, parts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Places on the chainage, and the highest and the lowest point of wall at each, or NaN."""
    counts = np.ceil(walls.lengths / SPACING).astype(int) + 1
    owners, numbers = spanned(np.zeros_like(counts), counts)
    shares = (numbers / (counts[owners] - 1)).clip(0.001, 0.999)
    places = walls.chainage[owners] + shares * walls.lengths[owners]
    tops, feet = np.full((2, len(places)), np.nan)
    own, near = members(bounds, parts)
    arms = edges[near, :, :2] - walls.starts[own, None]
    out = np.einsum("pec,pc->pe", arms, walls.normals[own])
    along = np.einsum("pec,pc->pe", arms, walls.directions[own])
    run = np.diff(along)[:, 0]
    is_on = (abs(out).max(axis=1) < 1.5 * STRAIGHT) & (abs(run) > abs(np.diff(out)[:, 0]))
    own, along, run, levels = own[is_on], along[is_on], run[is_on], edges[near[is_on], :, 2]
    spans = np.sort(along).clip(0, walls.lengths[own, None]) + walls.chainage[own, None]
    edge, at = spanned(*np.searchsorted(places, spans).T)
    share = (places[at] - walls.chainage[own[edge]] - along[edge, 0]) / run[edge]
    level = levels[edge, 0] + share * np.diff(levels)[edge, 0]
    np.fmax.at(tops, at, level)
    np.fmin.at(feet, at, level)
    is_known = tops > feet
    return places[is_known], tops[is_known], feet[is_known]
