"""A building as CityJSON 2.0, at level of detail 3."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from facade_jax.building.geometry import Geometry
from facade_jax.building.massing import METRE
from facade_jax.building.shell import Face, Point
from facade_jax.files import write_json
from facade_jax.imaging.results import GENERATOR

_SURFACES = {"wall": "WallSurface", "roof": "RoofSurface", "ground": "GroundSurface"}
_OPENINGS = {
    "window": {"type": "Window"},
    "door": {"type": "Door"},
    "shop": {"type": "Window", "function": "shop front"},
}


def write_cityjson(path: Path, building: Geometry) -> None:
    name, massing, site, body = building.name, building.massing, building.site, building.shell.body
    numbers: dict[Point, int] = {}

    def solid(faces: Sequence[Face]) -> dict[str, Any]:
        shell = [
            [[numbers.setdefault(point, len(numbers)) for point in ring] for ring in face.rings]
            for face in faces
        ]
        return {"type": "Solid", "lod": "3", "boundaries": [shell]}

    balconies = {
        f"{name}-balcony-{number}": {
            "type": "BuildingInstallation",
            "attributes": {"function": "balcony"},
            "parents": [name],
            "geometry": [solid(faces)],
        }
        for number, faces in enumerate(building.shell.balconies, start=1)
    }
    main = {
        "type": "Building",
        "attributes": {
            "measuredHeight": (massing.height + massing.roof_rise) / METRE,
            "eavesHeight": massing.height / METRE,
            "windowRows": massing.floors,
            **({"verticalReferenceSystem": site.vertical} if site.vertical else {}),
        },
        "children": list(balconies),
        "geometry": [solid(body) | {"semantics": _semantics(body)}],
    }
    vertices = (np.array(list(numbers)) @ site.axes).round().astype(int)
    extent = np.array([vertices.min(axis=0), vertices.max(axis=0)]) / METRE + site.origin
    metadata = {
        "title": f"Made by {GENERATOR}",
        "geographicalExtent": extent.round(3).ravel().tolist(),
    }
    if site.epsg:
        metadata["referenceSystem"] = f"https://www.opengis.net/def/crs/EPSG/0/{site.epsg}"
    city = {
        "type": "CityJSON",
        "version": "2.0",
        "metadata": metadata,
        "transform": {"scale": [1 / METRE] * 3, "translate": list(site.origin)},
        "CityObjects": {name: main, **balconies},
        "vertices": vertices.tolist(),
    }
    write_json(path, city, indent=None)


def _semantics(faces: Sequence[Face]) -> dict[str, Any]:
    kinds = {face.surface: _SURFACES[face.kind] for face in faces if face.kind in _SURFACES}
    surfaces: list[dict[str, Any]] = [{"type": kind} for kind in kinds.values()]
    values = []
    for face in faces:
        index = list(kinds).index(face.surface)
        if face.kind in _OPENINGS:
            surfaces[index].setdefault("children", []).append(len(surfaces))
            surfaces.append(_OPENINGS[face.kind] | {"parent": index})
            index = len(surfaces) - 1
        values.append(index)
    return {"surfaces": surfaces, "values": [values]}
