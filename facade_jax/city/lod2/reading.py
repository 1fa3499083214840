"""Opening a city model, and taking its buildings' outlines from it."""

import mmap
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import shapely

from facade_jax.building.faces import Face
from facade_jax.building.parts import METRE
from facade_jax.city.lod2.model import CityModel, Json
from facade_jax.city.outlines import Outlines, checked_ids, no_such_field, valid_polygons
from facade_jax.city.placement import Placement, is_within, named_crs, reprojected
from facade_jax.errors import FacadeError
from facade_jax.files import expecting, read_json
from facade_jax.progress import tracked

if TYPE_CHECKING:
    import pyproj

_NO_BUILDINGS = "it holds no buildings with walls, at LoD1 or above"


def is_cityjson(path: Path) -> bool:
    """Its keys come in any order, so its type may stand at the very end."""
    if not path.suffix.lower().endswith("json") or not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        return text.find(b'"CityObjects"') >= 0


def read_cityjson(path: Path, crs: str | int | None) -> CityModel:
    document = read_json(path)
    with expecting("CityJSON", path):
        if document["version"] not in ("1.1", "2.0"):
            raise FacadeError(f"it is CityJSON {document['version']}; run `cjio upgrade` on it")
        transform = document.pop("transform")
        scale, origin = (np.array(transform[x], float).reshape(3) for x in ("scale", "translate"))
        vertices = np.array(document.pop("vertices"), np.int64).reshape(-1, 3)
        if not (np.isfinite(scale + origin).all() and (scale > 0).all()):
            raise ValueError("its transform needs finite numbers, and a scale above 0")
        system = named_crs(crs or document.get("metadata", {}).get("referenceSystem"))
    if not len(vertices):
        raise FacadeError(_NO_BUILDINGS)
    if not system.is_projected:
        return _on_a_map(document, vertices * scale + origin, system)
    # Openings need millimetres, and whole factors leave the given vertices where they are.
    finer = np.ceil((scale * METRE).round(6)).clip(1).astype(int)
    return CityModel(document, vertices * finer, scale / finer, origin, system)


def read_citygml(path: Path, crs: str | int | None) -> CityModel:
    from facade_jax.city.lod2.citygml import converted

    document, points, own_crs = converted(path)
    if not len(points):
        raise FacadeError(_NO_BUILDINGS)
    system = named_crs(crs or own_crs)
    # GML follows its CRS in putting the north first, but many of the programs that write it don't.
    if system.axis_info[0].direction == "north" and is_within(system, *points[0, 1::-1]):
        points = points[:, [1, 0, 2]]
    return _on_a_map(document, points, system)


def _on_a_map(document: Json, points: np.ndarray, crs: "pyproj.CRS") -> CityModel:
    if not crs.is_projected:
        zone = Placement.checked(crs, points[:, :2]).frame.utm_zone
        points, crs = np.c_[reprojected(points[:, :2], crs, zone), points[:, 2]], zone
    return CityModel.of(document, points, crs)


def outlines_of(model: CityModel, id_field: str) -> Outlines:
    """Each building is a collection of its parts' plans, in the order of `model.buildings`."""
    if not any(model.buildings.values()):
        raise FacadeError(_NO_BUILDINGS)
    ids = list(model.buildings)
    if id_field != "id":
        attributes = [model.objects[x].get("attributes") or {} for x in ids]
        if not any(id_field in own for own in attributes):
            raise no_such_field(id_field, ["id", *attributes[0]])
        ids = checked_ids([own.get(id_field) for own in attributes], id_field)
    shapes = [
        shapely.GeometryCollection([_plan(model.faces(x)) for x in parts])
        for parts in tracked("reading", model.buildings.values(), "building")
    ]
    on_map = shapely.transform(shapes, lambda x: x * model.scale[:2] + model.origin[:2])
    return Outlines(ids, on_map, model.crs)


def _plan(faces: list[Face]) -> shapely.MultiPolygon:
    """Its ground, or what its roofs cover if it was modelled without one."""
    flat = [x for x in faces if x.kind == "ground"] or [x for x in faces if x.kind != "wall"]
    rings = ([[point[:2] for point in ring] for ring in face.rings] for face in flat)
    pieces, _ = valid_polygons(np.array([shapely.Polygon(x[0], x[1:]) for x in rings], object))
    return shapely.MultiPolygon(list(shapely.get_parts(shapely.union_all(pieces))))
