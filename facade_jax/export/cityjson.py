"""A building as CityJSON 2.0, at level of detail 3."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from facade_jax.building.faces import Face, Point
from facade_jax.building.geometry import Geometry
from facade_jax.building.parts import METRE
from facade_jax.city.lod2.model import SURFACES, Json
from facade_jax.files import write_json
from facade_jax.imaging.results import GENERATOR

_OPENINGS = {
    "window": {"type": "Window"},
    "door": {"type": "Door"},
    "garage": {"type": "Door", "function": "garage door"},
    "shop": {"type": "Window", "function": "shop front"},
}


def write_cityjson(path: Path, building: Geometry) -> None:
    name, massing, site, body = building.name, building.massing, building.site, building.shell.body
    numbers: dict[Point, int] = {}

    def solid(faces: Sequence[Face]) -> Json:
        shell = boundaries_of(faces, lambda point: numbers.setdefault(point, len(numbers)))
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
    surfaces, values = semantics_of(body, {})
    main = {
        "type": "Building",
        "attributes": {
            "measuredHeight": massing.top / METRE,
            "eavesHeight": massing.height / METRE,
            "windowRows": massing.floors,
            **({"verticalReferenceSystem": site.vertical} if site.vertical else {}),
        },
        "children": list(balconies),
        "geometry": [solid(body) | {"semantics": {"surfaces": surfaces, "values": [values]}}],
    }
    # A turned wall's corners lie between the millimetres, and rounding to those would fold it.
    finer = 1000 if all(site.direction) else 1
    vertices = (finer * np.array(list(numbers)) @ site.axes).round().astype(int)
    document = {"CityObjects": {name: main, **balconies}}
    write_city(path, document, vertices, np.full(3, 1 / (finer * METRE)), site.origin, site.epsg)


def write_city(
    path: Path,
    document: Json,
    vertices: np.ndarray,
    scale: np.ndarray,
    origin: ArrayLike,
    epsg: int | None,
) -> None:
    """`document` has the objects, and whatever else a given model held."""
    extent = np.array([vertices.min(axis=0), vertices.max(axis=0)]) * scale + np.asarray(origin)
    metadata = {"title": f"Made by {GENERATOR}"} | document.get("metadata", {})
    metadata["geographicalExtent"] = extent.round(3).ravel().tolist()
    if epsg:
        metadata["referenceSystem"] = f"https://www.opengis.net/def/crs/EPSG/0/{epsg}"
    head = {
        "type": "CityJSON",
        "version": "2.0",
        "metadata": metadata,
        "transform": {"scale": scale.tolist(), "translate": np.asarray(origin).tolist()},
    }
    write_json(path, head | document | head | {"vertices": vertices.tolist()}, indent=None)


def boundaries_of(faces: Sequence[Face], number: Callable[[Point], int]) -> list[list[list[int]]]:
    return [[list(map(number, ring)) for ring in face.rings] for face in faces]


def semantics_of(faces: Sequence[Face], given: Mapping[str, Json]) -> tuple[list[Json], list[int]]:
    """The semantic surfaces, with those `given` by name first, and the index of each face's."""
    named = dict(given)
    for face in faces:
        if face.kind in SURFACES:
            named.setdefault(face.surface, {"type": SURFACES[face.kind]})
    surfaces, indices, values = list(named.values()), {x: at for at, x in enumerate(named)}, []
    for face in faces:
        index = indices[face.surface]
        if face.kind in _OPENINGS:
            surfaces[index].setdefault("children", []).append(len(surfaces))
            surfaces.append(_OPENINGS[face.kind] | {"parent": index})
            index = len(surfaces) - 1
        values.append(index)
    return surfaces, values
