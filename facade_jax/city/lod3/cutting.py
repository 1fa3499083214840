"""Cutting openings into the walls of a shell, which stays closed if it was."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from facade_jax.building.faces import Face, Point
from facade_jax.building.parts import SLIVER, Part
from facade_jax.city.lod2.model import UPRIGHT
from facade_jax.city.lod3.openings import Placed

MARGIN = 30
"""The least millimetres of wall round an opening, except beneath a door."""
FLAT = 3
"""Faces whose corners are within as many millimetres of one plane are joined."""
MOST_TILT = 8
"""In degrees. val3dity lets a face's triangles differ by 20."""

Edge = tuple[Point, Point]
Splits = dict[Edge, set[Point]]


def with_openings(faces: Sequence[Face], openings: Placed, steps: np.ndarray) -> list[Face]:
    """`steps` are the millimetres in one of each of the faces' coordinates."""
    splits: Splits = defaultdict(set)
    cut, replaced = [], set()
    patches = list(_patches(faces, steps))
    while patches:
        indices = patches.pop(0)
        wall = _Wall([faces[x] for x in indices], steps)
        if not wall.is_sound and len(indices) > 1:
            patches += [[x] for x in indices]
        elif wall.is_sound and (pieces := wall.cut(openings, splits)):
            cut += pieces
            replaced.update(indices)
    kept = [face for index, face in enumerate(faces) if index not in replaced]
    return [x._replace(rings=[_split(ring, splits) for ring in x.rings]) for x in (*kept, *cut)]


def _edges(ring: Sequence[Point]) -> Iterator[Edge]:
    return itertools.pairwise([*ring, ring[0]])


def _area(face: Face, steps: np.ndarray) -> np.ndarray:
    """Along its normal."""
    points = (np.array(face.rings[0]) - face.rings[0][0]) * steps
    return np.cross(points, np.roll(points, -1, axis=0)).sum(axis=0) / 2


def _patches(faces: Sequence[Face], steps: np.ndarray) -> Iterator[list[int]]:
    """The faces that make up each flat wall, since many models come as triangles."""
    areas = {at: _area(face, steps) for at, face in enumerate(faces) if face.kind == "wall"}
    sizes = {at: float(np.linalg.norm(area)) for at, area in areas.items()}
    owners = {edge: at for at in areas for edge in _edges(faces[at].rings[0])}
    free = set(areas)
    for seed in sorted(areas, key=lambda x: -sizes[x]):
        if seed not in free or abs(areas[seed][2]) >= UPRIGHT * sizes[seed]:
            continue
        free.remove(seed)
        patch, normal, corner = [seed], areas[seed] / sizes[seed], faces[seed].rings[0][0]
        for member in patch:
            for first, second in _edges(faces[member].rings[0]):
                other = owners.get((second, first), seed)
                if other in free and faces[other].surface == faces[seed].surface:
                    offsets = (np.array(faces[other].rings[0]) - corner) * steps @ normal
                    if abs(offsets).max() <= FLAT:
                        free.remove(other)
                        patch.append(other)
        yield patch


class _Wall:
    """Faces in one upright plane, as a polygon in millimetres along it and up."""

    def __init__(self, faces: Sequence[Face], steps: np.ndarray) -> None:
        self.surface, self.steps = faces[0].surface, steps
        area = sum(_area(face, steps) for face in faces) + np.zeros(3)
        self.normal = area[:2] / (np.hypot(*area[:2]) or 1)
        self.direction = self.normal[::-1] * (-1, 1)
        corners = list(dict.fromkeys(x for face in faces for ring in face.rings for x in ring))
        points = np.array(corners) * steps
        self.origin = points[0, :2]
        arms = points[:, :2] - self.origin
        flat = np.c_[arms @ self.direction, points[:, 2]]
        self.lean = np.linalg.lstsq(np.c_[flat, np.ones(len(flat))], arms @ self.normal)[0]
        self.foot = flat[:, 1].min()
        places = dict(zip(corners, map(tuple, flat.tolist()), strict=True))
        self.corners = {place: corner for corner, place in places.items()}
        self.points = dict(self.corners)
        rings = ([[places[x] for x in ring] for ring in face.rings] for face in faces)
        pieces = [shapely.Polygon(own[0], own[1:]) for own in rings]
        self.shape = shapely.union_all(pieces if shapely.is_valid(pieces).all() else [])
        self.is_sound = (
            isinstance(self.shape, shapely.Polygon)
            and len(self.corners) == len(corners)
            and all((x, y) in self.corners for x, y in shapely.get_coordinates(self.shape).tolist())
        )

    def cut(self, openings: Placed, splits: Splits) -> list[Face]:
        """What is left of it, and its openings; or nothing if it has none."""
        room = self.shape.buffer(-MARGIN, join_style="mitre")
        fitted = ((x.kind, self._fitted(x, room)) for x in openings.on(self.origin, self.direction))
        if not (boxes := [(kind, box) for kind, box in fitted if box]):
            return []
        rest = self.shape.difference(shapely.multipolygons([box for _, box in boxes]))
        pieces = [("wall", x) for x in shapely.get_parts(rest)]
        for kind, box in boxes:
            is_notch = box.bounds[1] == self.foot
            # A notch takes in any corners that the wall's foot has within it.
            pieces.append((kind, box.intersection(self.shape) if is_notch else box))
        return [
            Face(kind, rings, self.surface)
            for kind, piece in pieces
            for rings in (
                self._unfolded(piece, splits) if kind == "wall" else [self._lifted(piece, splits)]
            )
        ]

    def _unfolded(self, polygon: shapely.Polygon, splits: Splits) -> list[list[list[Point]]]:
        """One face, or its triangles if rounding would tilt a thin one, which validators refuse."""
        pieces = shapely.orient_polygons(shapely.constrained_delaunay_triangles(polygon))
        places = shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3].tolist()
        triangles = [[self._point(x, y, splits) for x, y in own] for own in places]
        first, second, third = np.swapaxes(triangles, 0, 1) * self.steps
        normals = np.cross(second - first, third - first)
        upright = normals[:, :2] @ self.normal
        if (upright > np.cos(np.radians(MOST_TILT)) * np.linalg.norm(normals, axis=1)).all():
            return [self._lifted(polygon, splits)]
        return [[own] for own in triangles if len(set(own)) == 3]

    def _fitted(self, part: Part, room: shapely.Geometry) -> shapely.Polygon | None:
        """The rectangle that is left of it within the room."""
        inside = shapely.box(*part[1:])
        if not room.covers(inside) and (inside := room.intersection(inside)).is_empty:
            return None
        left, bottom, right, top = inside.bounds
        levels = shapely.get_coordinates(inside)[:, 1]
        top = levels[levels > (bottom + top) / 2].min(initial=top)
        if min(right - left, top - bottom) < SLIVER:
            return None
        if not room.covers(shapely.box(left + 1, bottom + 1, right - 1, top - 1)):
            return None
        notch = shapely.box(left, self.foot, right, top)
        is_notch = (
            part.kind != "window" and part.bottom <= self.foot + 1 and self.shape.covers(notch)
        )
        return notch if is_notch else shapely.box(left, bottom, right, top)

    def _lifted(self, polygon: shapely.Polygon, splits: Splits) -> list[list[Point]]:
        rings = shapely.get_rings(shapely.orient_polygons(polygon))
        places = (shapely.get_coordinates(ring)[:-1].tolist() for ring in rings)
        return [list(dict.fromkeys(self._point(x, y, splits) for x, y in own)) for own in places]

    def _point(self, along: float, up: float, splits: Splits) -> Point:
        if (along, up) not in self.points:
            plan = self.origin + along * self.direction + self.lean @ (along, up, 1) * self.normal
            self.points[along, up] = (
                self._on_foot(along, up, splits)
                if up == self.foot
                else _rounded(np.append(plan, up) / self.steps)
            )
        return self.points[along, up]

    def _on_foot(self, along: float, up: float, splits: Splits) -> Point:
        """A new corner in the edge that it shares with the ground, which must get it too."""
        foot = [x for x, level in self.corners if level == up]
        low, high = max(x for x in foot if x < along), min(x for x in foot if x > along)
        left, right = self.corners[low, up], self.corners[high, up]
        point = _rounded(left + np.subtract(right, left) * (along - low) / (high - low))
        splits[right, left].add(point)
        return point


def _rounded(point: np.ndarray) -> Point:
    x, y, z = point.round().astype(int).tolist()
    return x, y, z


def _split(ring: Sequence[Point], splits: Splits) -> list[Point]:
    points = []
    for first, second in _edges(ring):
        between = splits.get((first, second), set()) - {first, second}
        points += [first, *(x for _, x in sorted((math.dist(first, x), x) for x in between))]
    return points
