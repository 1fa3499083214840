"""A city model in memory. Whatever file it came from, it is held as CityJSON."""

import dataclasses
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from facade_jax.building.faces import Face, Point
from facade_jax.building.parts import METRE

if TYPE_CHECKING:
    import pyproj

Json = dict[str, Any]
SURFACES = {"wall": "WallSurface", "roof": "RoofSurface", "ground": "GroundSurface"}
_KINDS = {name: kind for kind, name in SURFACES.items()}
_DEPTHS = {
    **dict.fromkeys(["MultiSurface", "CompositeSurface"], 0),
    "Solid": 1,
    **dict.fromkeys(["MultiSolid", "CompositeSolid"], 2),
}
"""How many lists lie round a geometry's lists of faces."""
UPRIGHT = 0.1
"""The most that a wall's normal points up or down."""


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class CityModel:
    document: Json
    """All of the CityJSON but its vertices and their transform."""
    vertices: np.ndarray
    """int (vertices, 3), in steps of `scale` from `origin`: east, north and up."""
    scale: np.ndarray
    origin: np.ndarray
    crs: "pyproj.CRS"
    """Always a projected one."""

    @classmethod
    def of(cls, document: Json, points: np.ndarray, crs: "pyproj.CRS") -> Self:
        """With `points`, in the units of the CRS, rounded to thousandths."""
        origin = np.floor(points.min(axis=0))
        vertices = ((points - origin) * METRE).round().astype(np.int64)
        return cls(document, vertices, np.full(3, 1 / METRE), origin, crs)

    @property
    def objects(self) -> dict[str, Json]:
        return self.document["CityObjects"]

    @cached_property
    def units(self) -> np.ndarray:
        """The metres in one of each axis. Heights are in the map's unit unless the CRS has one."""
        factors = [axis.unit_conversion_factor for axis in self.crs.axis_info]
        return np.array([factors[0], factors[0], factors[-1]])

    @cached_property
    def buildings(self) -> dict[str, list[str]]:
        """For each building's id, those of itself and of its parts that have a shape."""
        return {
            name: [x for x in self._family(name) if self.geometry(x)]
            for name, own in self.objects.items()
            if own["type"] == "Building"
        }

    def _family(self, name: str) -> list[str]:
        family = {name: None}
        waiting = [name]
        while waiting:
            # A file that was cut from a larger one may name children that it lacks.
            for child in self.objects[waiting.pop()].get("children") or ():
                if (
                    child not in family
                    and self.objects.get(child, {}).get("type") == "BuildingPart"
                ):
                    family[child] = None
                    waiting.append(child)
        return list(family)

    def geometry(self, name: str) -> Json | None:
        """The finest below LoD3, or else the coarsest. LoD0 has no walls."""
        shapes = (x for x in self.objects[name].get("geometry") or () if x["type"] in _DEPTHS)
        by_level = {float(x["lod"]): x for x in shapes if float(x["lod"]) >= 1}
        best = max((x for x in by_level if x < 3), default=min(by_level, default=None))
        return None if best is None else by_level[best]

    def faces(self, name: str) -> list[Face]:
        """Each one's `surface` is the index of its semantic surface, or its kind if it has none."""
        geometry = self.geometry(name) or {}
        semantics = geometry.get("semantics") or {}
        depth, faces = _DEPTHS[geometry["type"]], []
        for indices, value in _surfaces(geometry["boundaries"], semantics.get("values"), depth):
            rings: list[list[Point]] = [[self.points[x] for x in ring] for ring in indices]
            if value is None:
                kind = _kind_by_slope(rings)
                faces.append(Face(kind, rings, kind))
            else:
                named = semantics["surfaces"][value]["type"]
                kind = _KINDS.get(named) or _other_kind(named, rings)
                faces.append(Face(kind, rings, str(value)))
        return faces

    @cached_property
    def points(self) -> list[Point]:
        return [(x, y, z) for x, y, z in self.vertices.tolist()]


def _surfaces(boundaries: list, values: list | None, depth: int) -> Iterator[tuple[list, Any]]:
    for own, value in zip(boundaries, values or [None] * len(boundaries), strict=True):
        if depth:
            yield from _surfaces(own, value, depth - 1)
        elif own and len(own[0]) >= 3:
            yield [ring for ring in own if len(ring) >= 3], value


def _other_kind(name: str, rings: Sequence[Sequence[Point]]) -> str:
    """A closure or an extension's surface may be a wall, but an overhang is not the ground."""
    return "wall" if name not in ("Window", "Door") and _kind_by_slope(rings) == "wall" else "other"


def _kind_by_slope(rings: Sequence[Sequence[Point]]) -> str:
    with np.errstate(invalid="ignore"):
        up = Face("", rings, "").normal[2]
    return "roof" if up > UPRIGHT else "ground" if up < -UPRIGHT else "wall"
