"""The facades of a 360° panorama without footprints, whose walls are found by their own lines."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from facade_jax.city.levelling import Lines, find_lines, levelling
from facade_jax.facade.analysis import Found, find_facades, largest_first
from facade_jax.facade.directions import best_owners
from facade_jax.facade.layout import Polygon
from facade_jax.facade.quality import TOO_OBLIQUE
from facade_jax.facade.rectification import HEADROOM, View
from facade_jax.facade.surfaces import is_gross, surface_table
from facade_jax.imaging.photo import Photo
from facade_jax.imaging.projections import (
    Pyramid,
    Resampling,
    Sphere,
    bearings_of,
    rays_at,
    turning,
    wrapped,
)
from facade_jax.inference.parse import Parse
from facade_jax.profiling import stage

BINS = 180
BEARINGS = (np.arange(BINS) + 0.5) * math.tau / BINS - math.pi
ELEVATIONS = np.radians(np.arange(-30, 76, 1.0))
MOST_ASIDE, MIN_CORNER, MIN_SPAN = np.radians([68, 15, 16])
"""How far from its normal a wall is followed, and the least that makes a corner and a wall."""
MOST_DIRECTIONS, MIN_VOTES, TURN_COST = 4, 0.12, 0.02
MIN_WALL = 0.06
"""As a share of the largest wall's part of the sphere."""
VIEW_PIXELS, MARGIN = 800_000, math.radians(3)


class _Wall(NamedTuple):
    facing: float
    """The bearing at which the camera looks straight at its plane."""
    points: np.ndarray
    """Samples of it: to the right and up from there, in distances of the plane."""


def find_sphere_facades(
    parse: Parse, sphere: Sphere, parser: Callable[[np.ndarray], Parse] | None
) -> list[Found]:
    """The panorama's own parse says where buildings are. Each wall is parsed in a frontal view.

    Without a `parser`, that view takes the panorama's own labels.
    """
    with stage("rectify"):
        lines = find_lines(pyramid := Pyramid(parse.photo.pixels, sphere))
        level = levelling(lines, sphere)
        surfaces = surface_table(parse.classes)

        def is_wall(rays: np.ndarray) -> np.ndarray:
            way = Resampling(sphere, *sphere.pixels(*np.moveaxis(rays, -1, 0)))
            return is_gross(surfaces[way.of_mask(parse.labels, 255)])

        if not len(lines.ends):
            return []
        lines = lines.taking(is_wall(lines.middles[None])[0]).rotated(level)
        walls = list(_walls(lines, is_wall(rays_at(BEARINGS, ELEVATIONS[:, None]) @ level)))
    found, largest = [], max((len(x.points) for x in walls), default=0)
    for plane, wall in enumerate(x for x in walls if len(x.points) >= MIN_WALL * largest):
        with stage("rectify"):
            to_level, size, focal = _framed(wall, sphere.focal)
            way = Resampling.of_plane(sphere, to_rays := level.T @ to_level, size)
            picture = way.of_photo(pyramid.at(focal))
        frontal = parser(picture) if parser else _seen_in(parse, way, picture)
        _, own = find_facades(frontal, view=View(np.eye(3), size, 0, "not needed"))
        own = [x._replace(is_parsed_again=bool(parser)) for x in own]
        found += [_on_sphere(x, plane, sphere, to_rays) for x in own]
    return largest_first(found)


def _seen_in(parse: Parse, way: Resampling, picture: np.ndarray) -> Parse:
    hidden = way.of_mask(parse.occlusion.view(np.uint8), 0).view(bool)
    return Parse.of_mask(Photo(picture), way.of_mask(parse.labels, 255), parse.classes, hidden)


def _walls(lines: Lines, is_wall: np.ndarray) -> Iterator[_Wall]:
    """Each bearing goes to the plane whose level lines lie there. The seam plays no part."""
    lying = lines.taking((abs(lines.normals[:, 2]) > 0.1) & (lines.middles[:, 2] > 0.06))
    if not len(runs := _directions(lying)):
        return
    halves = abs(wrapped(np.diff(bearings_of(lying.ends)))) / 2 + math.pi / BINS
    covers = abs(wrapped(BEARINGS - bearings_of(lying.middles)[:, None])) <= halves
    votes = np.tile(lying.agreement(rays_at(runs, 0), 2).T @ covers, (2, 1))
    facings = np.concatenate([runs - math.pi / 2, runs + math.pi / 2])
    asides = wrapped(BEARINGS - facings[:, None])
    cost = TURN_COST * votes.max(axis=0).sum()
    votes += 0.02 * cost * np.cos(asides)  # A gap without lines is shared by its neighbours.
    votes[abs(asides) > math.radians(88)] = -cost
    # Three times round, so that the middle lap has no start.
    owners = best_owners(np.tile(votes, 3), cost)[BINS : 2 * BINS]
    starts = np.flatnonzero(owners != np.roll(owners, 1)).tolist()
    for first, last in itertools.pairwise([*starts, *(x + BINS for x in starts[:1])]):
        bins, own = np.arange(first, last) % BINS, owners[first]
        bins = bins[abs(asides[own, bins]) <= MOST_ASIDE]
        rows, columns = np.nonzero(is_wall[:, bins])
        if len(set(columns)) * math.tau / BINS >= MIN_SPAN and votes[own, bins].sum() > cost:
            aside = asides[own, bins[columns]]
            yield _Wall(
                facings[own], np.c_[np.tan(aside), np.tan(ELEVATIONS[rows]) / np.cos(aside)]
            )


def _directions(lying: Lines) -> np.ndarray:
    """The few bearings along which most level lines run."""
    runs, found, weights = np.radians(np.arange(0, 180, 0.25)), list[float](), lying.lengths.copy()
    agreement = lying.agreement(rays_at(runs, 0), 1.5)
    least = max(0.2, MIN_VOTES * (weights @ agreement).max())
    while len(found) < MOST_DIRECTIONS and (votes := weights @ agreement).max() >= least:
        found.append(runs[best := votes.argmax()])
        weights[agreement[:, best] > 0] = 0
        agreement[:, abs(wrapped(runs - runs[best], math.pi)) < MIN_CORNER] = 0
    return np.array(found)


def _framed(wall: _Wall, focal: float) -> tuple[np.ndarray, tuple[int, int], float]:
    """What takes its view's pixels to level rays, the view's size, and its pixels a radian."""
    (left, bottom), (right, top) = np.percentile(wall.points, (0, 98), axis=0)
    aside, right = np.arctan([left, right]), wall.points[:, 0].max()
    left, right = np.tan(np.arctan([left, right]) + np.array([-MARGIN, MARGIN]))
    height = max(top - bottom, 0.1)
    top, height = top + 2 * HEADROOM * height, (1 + 2.5 * HEADROOM) * height
    distance = math.hypot(1, np.tan(aside.mean()))
    scale = min(1.5 * focal / distance, math.sqrt(VIEW_PIXELS / (height * (right - left))))
    to_plane = np.array([(1 / scale, 0, left), (0, 0, 1), (0, -1 / scale, top)])
    size = max(1, round(height * scale)), max(1, round((right - left) * scale))
    return turning(wall.facing) @ to_plane, size, scale * distance


def _on_sphere(found: Found, plane: int, sphere: Sphere, to_rays: np.ndarray) -> Found:
    """With its outlines in the panorama's pixels, where they run on beyond a side at the seam."""
    facade, width = found.facade, sphere.focal * math.tau
    middle = to_rays @ (*np.mean(facade.photo_polygon, axis=0), 1)
    column = sphere.pixels(*middle)[0]

    def outline(polygon: Polygon | np.ndarray) -> Polygon:
        x, y = sphere.pixels(*to_rays @ np.c_[polygon, np.ones(len(polygon))].T)
        return np.c_[column + wrapped(x - column, width), y].round(1).tolist()

    corners, normal = np.array(facade.photo_polygon), np.cross(*to_rays.T[:2])
    curved = np.linspace(corners, np.roll(corners, -1, axis=0), 8, endpoint=False, axis=1)
    cosine = abs(middle @ normal) / np.linalg.norm(middle) / np.linalg.norm(normal)
    obliqueness = round(math.degrees(math.acos(min(1, cosine))), 1)
    elements = [
        dataclasses.replace(x, photo_polygon=outline(x.photo_polygon)) for x in facade.elements
    ]
    facade = dataclasses.replace(
        facade,
        from_photo=(np.array(facade.from_photo) @ np.linalg.inv(to_rays)).tolist(),
        plane=plane,
        photo_polygon=outline(curved.reshape(-1, 2)),
        elements=elements,
        obliqueness=obliqueness,
        flags=facade.flags + ["too_oblique"] * (obliqueness > TOO_OBLIQUE),
    )
    return found._replace(facade=facade)
