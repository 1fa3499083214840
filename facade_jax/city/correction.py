"""Correcting a rough pose: its heading by the walls' directions, and its place by their ends."""

import math
from typing import NamedTuple

import numpy as np

from facade_jax.city.horizon import STEP, Horizon, column_of, smoothed
from facade_jax.city.levelling import UP, Lines, closeness, find_lines, levelling, refined
from facade_jax.city.poses import Station
from facade_jax.city.sightlines import REACH, Sightlines, Vicinity
from facade_jax.imaging.projections import Pyramid, bearings_of, turning

MOST_TURN, USUAL_TURN = math.radians(20), math.radians(10)
MIN_LEVEL = 0.2
"""With fewer radians of lines that run along the walls, the heading stays as it was given."""
MOST_SHIFT, USUAL_SHIFT, FINE, COARSE = 7, 2.5, 0.125, 2
"""In metres. Places are tried `FINE` apart, and what they can see is worked out `COARSE` apart."""
MAP_ERROR = 0.2
"""The metres by which a footprint's corner is expected to miss the wall's."""
NUDGES, USUAL_NUDGE = np.arange(-6, 7, 2), 2
"""In columns of the horizon. A footprint's directions are a little off, and so the heading is."""
BLURS = (1, 2, 4, 8)
LIKELY, SURE, NEARBY = 0.5, 0.85, 0.75
"""A place is taken, or confirmed, with this much of the probability within so many metres."""


class Fix(NamedTuple):
    """A camera, after its correction."""

    station: Station
    rotation: np.ndarray
    """From its rays to the map's east, north and up."""
    near: Vicinity
    skyline: np.ndarray
    lines: Lines
    """With the map's axes."""
    is_confirmed: bool


def corrected(pyramid: Pyramid, rough: Station, sightlines: Sightlines) -> Fix:
    near, lines = sightlines.around(rough.place, REACH + MOST_SHIFT), find_lines(pyramid)
    level = levelling(lines, pyramid.projection)
    outside = rough._replace(place=sightlines.outdoors(rough.place))
    turn, is_oriented = _oriented(lines.rotated(level), near, outside)
    horizon = Horizon.of(pyramid, rotation := turn @ level, lines := lines.rotated(rotation))
    place, is_placed = outside.place, False
    if is_oriented:  # Otherwise corners would prove nothing about the place.
        place, nudge, is_placed = _placed(horizon.corner_odds, near, rough.place, sightlines)
        place, rotation = sightlines.outdoors(place), turning(nudge) @ rotation
    station = Station(place, float(bearings_of(rotation[:, 1])), rough.across)
    return Fix(station, rotation, near, horizon.skyline, lines, is_placed)


def _oriented(lines: Lines, near: Vicinity, station: Station) -> tuple[np.ndarray, bool]:
    """The rotation from level rays to the map's, and whether the lines confirm it."""
    # Lines on the horizon would fit any direction.
    lying = lines.taking((abs(lines.normals[:, 2]) > 0.1) & (abs(lines.middles[:, 2]) > 0.06))
    hits = near.cast(station.place, bearings_of(lying.middles) + station.bearing)
    lying, runs = lying.taking(hits.walls >= 0), near.directions[hits.walls[hits.walls >= 0]]
    turns = np.linspace(-MOST_TURN, MOST_TURN, 81)
    own = (bearings_of(runs) - station.bearing)[:, None] - turns
    misses = lying.normals[:, :1] * np.sin(own) + lying.normals[:, 1:2] * np.cos(own)
    votes = lying.lengths @ closeness(misses, 1.5)
    evidence = votes - np.median(votes)
    best = int((evidence * np.exp(-0.5 * (turns / USUAL_TURN) ** 2)).argmax())
    if evidence[best] < MIN_LEVEL or best in (0, len(turns) - 1):
        return turning(station.bearing), False
    rotation, standing = turning(station.bearing + turns[best]), abs(lines.normals[:, 2]) < 0.05
    both = Lines.between(np.concatenate([lying.ends, lines.ends[standing]]))
    directions = np.vstack(
        [np.c_[runs, np.zeros(len(runs))], np.tile(UP, (int(standing.sum()), 1))]
    )
    for degrees in (2, 1.5, 1):
        rotation = refined(rotation, both, directions, degrees)
    return rotation, True


def _placed(
    odds: np.ndarray, near: Vicinity, rough: np.ndarray, sightlines: Sightlines
) -> tuple[np.ndarray, float, bool]:
    """The place from which the footprints' corners lie where the photo shows walls ending.

    With it come the last small turn that this needs, and whether no other place fits as well.
    """
    steps = np.arange(-MOST_SHIFT, MOST_SHIFT + FINE, FINE)
    shifts, corners = _grid(steps), _corners(near, rough)
    blurred = np.log([smoothed(odds, x) for x in BLURS])
    nudged = np.stack([np.roll(blurred, x, axis=1) for x in NUDGES], axis=-1).astype(np.float32)
    scores = -0.5 * ((shifts**2).sum(1)[:, None] / USUAL_SHIFT**2 + (NUDGES / USUAL_NUDGE) ** 2)
    cells, owners = np.unique((shifts / COARSE).round() @ (1, 1j), return_inverse=True)
    for number, cell in enumerate(np.c_[cells.real, cells.imag] * COARSE):
        own, seen = owners == number, _in_sight(corners, near, sightlines.outdoors(rough + cell))
        ways = (seen - rough - shifts[own, None]).astype(np.float32)
        blurs = MAP_ERROR / STEP / np.hypot(ways[..., 0], ways[..., 1]).clip(1)
        levels = np.log2(blurs).round().astype(int).clip(0, len(BLURS) - 1)
        scores[own] += nudged[levels, column_of(bearings_of(ways))].sum(axis=1)
    scores[sightlines.are_indoors(rough + shifts)] -= 30
    chances = np.exp(scores - scores.max())
    is_close = np.linalg.norm(shifts - shifts[chances.sum(axis=1).argmax()], axis=1) <= NEARBY
    # Where several places fit, their mean does the least harm.
    if (share := float(chances[is_close].sum() / chances.sum())) >= LIKELY:
        chances[~is_close] = 0
    chances /= chances.sum()
    nudge = STEP * float(chances.sum(axis=0) @ NUDGES)
    return rough + chances.sum(axis=1) @ shifts, nudge, share >= SURE


def _grid(steps: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)


def _corners(near: Vicinity, place: np.ndarray) -> np.ndarray:
    """The ends of the free walls, each once."""
    free = near.taking(~near.is_party)
    points = np.vstack([free.starts, free.starts + free.directions * free.lengths[:, None]])
    points = points[np.linalg.norm(points - place, axis=1) < REACH]
    are_twins = np.linalg.norm(points[:, None] - points, axis=2) < 2 * MAP_ERROR
    return points[~np.tril(are_twins, -1).any(axis=1)]


def _in_sight(corners: np.ndarray, near: Vicinity, place: np.ndarray) -> np.ndarray:
    beside = (bearings_of(corners - place) + np.array([[-STEP], [STEP]])).ravel()
    clear = near.cast(place, beside).distances.reshape(2, -1).max(axis=0)
    return corners[clear > np.linalg.norm(corners - place, axis=1) - 0.7]
