"""From a wall's sightings to its measures. Each cell of the wall is counted once."""

import math
from collections.abc import Sequence

import numpy as np

from facade_jax.city.district import Drawing, WallMeasures
from facade_jax.city.eaves import eaves_and_foot
from facade_jax.city.fenestration import openings_in, storeys_of
from facade_jax.city.overlaying import CELLS_A_METRE, Layer, Sheet, overlaid
from facade_jax.city.sightings import DOOR, HIDDEN, Sighting, is_built
from facade_jax.facade.cells import Cells
from facade_jax.facade.layout import Box
from facade_jax.facade.surfaces import ELSEWHERE, OUTSIDE, WALL, WINDOW

GUESS = 0.05
"""The weight of what the parser takes to be behind a tree, against what another view sees."""
LOWEST_WALL = 2.0
LEAST_SEEN, PARTLY_SEEN = 0.1, 0.5


def joined(sightings: Sequence[Sighting], length: float, height: float = math.nan) -> WallMeasures:
    """`height` is a city model's, if there is one."""
    sheet = Sheet(length, max(x.extent.top for x in sightings) + 0.5)
    layers, agree = overlaid(sightings, sheet)
    surfaces, is_seen = (x[:, sheet.on_wall] for x in _voted(layers))
    eye = float(np.mean([x.eye for x in sightings]))
    eaves, foot, has_eaves = eaves_and_foot(surfaces, is_seen, sheet.row(0), eye, CELLS_A_METRE)
    rows = round(height * CELLS_A_METRE) if (is_given := math.isfinite(height)) else foot - eaves
    drawing = _drawing(surfaces, is_seen, max(0, foot - rows), foot, layers)
    surfaces, is_seen = (x[max(0, foot - rows) : foot] for x in (surfaces, is_seen))

    gross = is_built(surfaces)
    seen_share = float((gross & is_seen).sum() / max(1, rows * surfaces.shape[1]))
    is_wall = (
        rows >= LOWEST_WALL * CELLS_A_METRE and eaves < sheet.row(0) and seen_share >= LEAST_SEEN
    )
    doubts = {
        "no_facade": not is_wall,
        "cut_off": is_wall and not has_eaves,
        "partly_seen": is_wall and seen_share < PARTLY_SEEN,
        "views_differ": not agree,
    }
    doubts |= {x: all(x in own.doubts for own in sightings) for x in sightings[0].doubts}
    flags = tuple(flag for flag, is_raised in doubts.items() if is_raised)
    if not is_wall:
        return WallMeasures(views=len(sightings), seen_share=seen_share, flags=flags)
    metres, openings = (
        rows / CELLS_A_METRE if has_eaves or is_given else None,
        openings_in(surfaces),
    )
    storeys = storeys_of(openings, metres) if metres else None
    ratio = float((surfaces == WINDOW).sum() / gross.sum())
    return WallMeasures(
        metres, storeys, ratio, len(sightings), seen_share, flags, openings, drawing
    )


def _drawing(
    surfaces: np.ndarray, is_seen: np.ndarray, eaves: int, foot: int, layers: Sequence[Layer]
) -> Drawing:
    counted = np.where(surfaces == OUTSIDE, OUTSIDE, ELSEWHERE).astype(np.uint8)
    counted[eaves:foot] = np.where(surfaces == DOOR, WALL, surfaces)[eaves:foot]
    places = np.multiply([x.place for x in layers], CELLS_A_METRE).round(3).tolist()
    wall = Box(0, eaves, surfaces.shape[1], min(foot, len(surfaces)))
    return Drawing(Cells.of(counted, ~is_seen), wall, places)


def _voted(layers: Sequence[Layer]) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's surface, and whether any view sees it plainly."""
    votes = np.zeros((DOOR + 1, *layers[0].cells.shape), np.float32)
    is_seen = np.zeros(votes.shape[1:], bool)
    for cells, weights, _ in layers:
        surfaces, is_plain = cells % HIDDEN, cells < HIDDEN
        own = np.where(is_plain, weights, GUESS * weights)
        for surface, plane in enumerate(votes):
            plane += own * (surfaces == surface)
        is_seen |= is_plain & (cells != OUTSIDE)
    votes[OUTSIDE] = 1e-12
    return votes.argmax(axis=0).astype(np.uint8), is_seen
