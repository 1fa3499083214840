"""From a wall's sightings to its measures. Each cell of the wall is counted once."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from facade_jax.city.district import Drawing, Opening, WallMeasures
from facade_jax.city.overlaying import CELLS_A_METRE, Layer, Sheet, overlaid
from facade_jax.city.sightings import DOOR, HIDDEN, Sighting, is_built
from facade_jax.facade.cells import Cells
from facade_jax.facade.layout import Box
from facade_jax.facade.structure import grouped
from facade_jax.facade.surfaces import ELSEWHERE, OUTSIDE, SHOP, WALL, WINDOW

GUESS = 0.05
"""The weight of what the parser takes to be behind a tree, against what another view sees."""
EYES = (0.5, 4.0)
"""The least and the most metres by which a camera may be above the wall's foot."""
LOWEST_WALL = 2.0
LEAST_SEEN, PARTLY_SEEN = 0.1, 0.5
SPECK = 0.15
"""In square metres."""
USUAL_STOREY, STOREYS, USUAL_MIDDLE = 3.2, (2.4, 5.5), 1.7
"""In metres: a storey, its range, and a window's middle above its floor."""


def joined(sightings: Sequence[Sighting], length: float, height: float = math.nan) -> WallMeasures:
    """`height` is a city model's, if there is one."""
    sheet = Sheet(length, max(x.extent.top for x in sightings) + 0.5)
    layers, agree = overlaid(sightings, sheet)
    surfaces, is_seen = (x[:, sheet.on_wall] for x in _voted(layers))
    eye = float(np.mean([x.eye for x in sightings]))
    eaves, foot, has_eaves = _eaves_and_foot(surfaces, is_seen, sheet.row(0), eye, CELLS_A_METRE)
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
    metres, openings = rows / CELLS_A_METRE if has_eaves or is_given else None, _openings(surfaces)
    storeys = _storeys(openings, metres) if metres else None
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


def wall_in_view(sighting: Sighting, length: float) -> Box | None:
    """The pixels of one view that show its wall, if any do."""
    cells, extent = sighting.cells, sighting.extent
    alongs, is_seen = extent.alongs(cells.shape[1]), (cells < HIDDEN) & (cells != OUTSIDE)
    columns = np.flatnonzero((alongs > 0) & (alongs < length) & (cells != OUTSIDE).any(axis=0))
    if len(columns) < extent.scale / 2:
        return None
    own, level = (x[:, columns] for x in (cells, is_seen)), round(extent.top * extent.scale)
    eaves, foot, _ = _eaves_and_foot(next(own), next(own), level, sighting.eye, extent.scale)
    return Box(int(columns[0]), eaves, int(columns[-1]) + 1, foot) if eaves < level else None


def _eaves_and_foot(
    surfaces: np.ndarray, is_seen: np.ndarray, level: int, eye: float, scale: float
) -> tuple[int, int, bool]:
    """Their rows, and whether the eaves show. `level` is the camera's row; `scale` rows a metre."""
    evidence = _wall_evidence(surfaces, is_seen)
    rise, has_eaves = _extent(evidence[:level][::-1], scale)
    drop, has_foot = _extent(evidence[level:], scale)
    is_plausible = has_foot and EYES[0] <= drop / scale <= EYES[1]
    return level - rise, level + (drop if is_plausible else round(eye * scale)), has_eaves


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


def _wall_evidence(surfaces: np.ndarray, is_seen: np.ndarray) -> np.ndarray:
    """For each row: positive if it is mostly wall, negative if it is not, and 0 if it is not seen.

    A gable or a taller house behind takes up only a part of its rows.
    """
    built = is_built(surfaces) & is_seen
    # Where a footprint's wall is longer than the house, no row is all wall.
    standing = built.sum(axis=0) >= 0.25 * np.percentile(built.sum(axis=0), 90)
    return (built - 0.6 * is_seen)[:, standing].mean(axis=1)


def _extent(evidence: np.ndarray, scale: float) -> tuple[int, bool]:
    """For how many rows the wall goes on, and whether it is seen to end there."""
    rows = int(np.cumsum([0, *evidence]).argmax())
    return rows, bool(evidence[rows : rows + round(scale)].sum() < -0.02 * scale)


def _openings(surfaces: np.ndarray) -> tuple[Opening, ...]:
    found = []
    for kind, surface in (("window", WINDOW), ("door", DOOR), ("shop", SHOP)):
        mask = cv2.morphologyEx(
            (surfaces == surface).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3))
        )
        _, regions, boxes, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
        for number, (left, top, width, height, area) in enumerate(boxes.tolist()):
            if number and area >= SPECK * CELLS_A_METRE**2:
                own = regions[top : top + height, left : left + width] == number
                (first, last), (high, low) = (_bulk(own.sum(axis=axis)) for axis in (0, 1))
                above = len(surfaces) - top
                sides = np.divide(
                    (left + first, above - low, left + last, above - high), CELLS_A_METRE
                )
                found.append(Opening(kind, *sides.tolist()))
    return tuple(sorted(found))


def _bulk(counts: np.ndarray) -> tuple[int, int]:
    """Where a shape starts and ends along one axis, without its fringes."""
    full = np.flatnonzero(counts >= counts.max() / 2)
    return int(full[0]), int(full[-1]) + 1


def _storeys(openings: Sequence[Opening], height: float) -> int | None:
    """The rows of windows, and the levels without any for which there is room."""
    spans = np.reshape([(x.bottom, x.top) for x in openings if x.kind == "window"], (-1, 2))
    middles = np.reshape(grouped(spans)[1], (-1, 2)).mean(axis=1)
    if not len(middles := middles[middles > 1]):  # Lower ones light a cellar.
        return None
    gaps = np.diff(middles)
    usual = gaps[(gaps >= STOREYS[0]) & (gaps <= STOREYS[1])]
    pitch = float(np.median(usual)) if len(usual) else USUAL_STOREY
    below, above = (middles[0] - USUAL_MIDDLE) / pitch, (height - middles[-1]) / pitch
    return (
        1 + round((middles[-1] - middles[0]) / pitch) + int(below + 0.35) + int(max(0, above - 0.4))
    )
