"""Choosing the best few views of each wall from the rough poses, before any photo is decoded."""

import math
from collections.abc import Sequence
from numbers import Integral

import numpy as np

from facade_jax.city.poses import Station
from facade_jax.city.runs import bounds_of
from facade_jax.city.sightlines import Sightlines
from facade_jax.errors import FacadeError
from facade_jax.progress import tracked

VIEWS = 3
SHORTEST_WALL, SHORTEST_SPAN = 1.5, 1.0
LONGEST_SPAN = 32
"""One view takes in no more metres of a wall."""
USUAL_RISE, SHARP_WITHIN = 6, 20
"""In metres: a wall's middle above the camera, and the distance from which its detail fades."""
APART = math.radians(25)
"""Two views that differ by this angle see behind each other's tree."""


def checked_views(views: int) -> int:
    if not (isinstance(views, Integral) and views >= 1):
        raise FacadeError(f"the number of views of a wall is 1 or more, not {views!r}")
    return int(views)


def choose_views(
    sightlines: Sightlines, stations: Sequence[Station], views: int = VIEWS
) -> list[list[int]]:
    """The walls that each camera is to measure, so that each part of one has about `views`."""
    found = [np.zeros((0, 6))]
    for number, station in enumerate(tracked("matching", stations)):
        near = sightlines.around(place := sightlines.outdoors(station.place))
        seen, spans = near.spans(station._replace(place=place))
        along, out = (x[seen] for x in near.feet(place))
        own = np.c_[near.indices[seen], np.full(len(seen), number), along, out]
        is_worthwhile = (near.lengths[seen] >= SHORTEST_WALL) & (np.ptp(spans, 1) >= SHORTEST_SPAN)
        found.append(np.c_[own, nearest_part(spans, along)][is_worthwhile])
    table = np.concatenate(found)
    table = table[np.argsort(table[:, 0], kind="stable")]
    walls, owners = np.unique(table[:, 0].astype(int), return_inverse=True)
    bounds, chosen = bounds_of(owners, len(walls)), [list[int]() for _ in stations]
    for wall, first, last in zip(walls.tolist(), bounds, bounds[1:], strict=False):
        for row in _best(table[first:last, 2:], views):
            chosen[int(table[first + row, 1])].append(wall)
    return chosen


def nearest_part(spans: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Of each span, the `LONGEST_SPAN` metres that are nearest to the camera's foot."""
    lefts, rights = spans.T
    starts = np.maximum(lefts, np.minimum(along - LONGEST_SPAN / 2, rights - LONGEST_SPAN))
    return np.c_[starts, np.minimum(rights, starts + LONGEST_SPAN)]


def clarity(aside: np.ndarray, out: np.ndarray | float) -> np.ndarray:
    """From 0 to 1: how well a camera `out` metres before a wall sees a place so far aside."""
    squared = aside**2 + out**2 + USUAL_RISE**2
    return out**2 / squared * np.minimum(1, SHARP_WITHIN**2 / squared)


def _best(candidates: np.ndarray, views: int) -> list[int]:
    """Greedily. Each row has the camera's `along` and `out`, and its span's left and right."""
    along, out, lefts, rights = candidates.T[..., None]
    edges = np.linspace(lefts.min(), rights.max(), 5 + int((rights.max() - lefts.min()) / 2))
    covered = (np.minimum(rights, edges[1:]) - np.maximum(lefts, edges[:-1])).clip(0)
    aside = (edges[1:] + edges[:-1]) / 2 - along
    worth, angles = covered * clarity(aside, out), np.arctan2(aside, out)
    budget = (views - 0.2) * covered.max(axis=0).sum()
    novelty, total, chosen = np.ones_like(worth), np.zeros(worth.shape[1]), list[int]()
    while budget > 0 and len(chosen) < len(candidates):
        # The root makes a first look at any part worth more than a second look at another.
        gains = np.sqrt(total + worth * novelty).sum(axis=1)
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        total += worth[best] * novelty[best]
        budget -= covered[best].sum()
        apart = (abs(angles - angles[best]) / APART).clip(0.1, 1)
        novelty = np.where(covered[best] > 0, np.minimum(novelty, apart), novelty)
    return chosen
