"""A district as CityJSON 2.0, with its surveyed buildings at level of detail 3."""

import copy
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facade_jax.building.faces import Face, Point, strip
from facade_jax.building.parts import METRE
from facade_jax.city.district import District
from facade_jax.city.lod2.model import CityModel, Json
from facade_jax.city.lod3.blocks import Block
from facade_jax.city.lod3.cutting import with_openings
from facade_jax.city.lod3.openings import placed
from facade_jax.city.placement import reprojected
from facade_jax.export.cityjson import boundaries_of, semantics_of, write_city
from facade_jax.progress import tracked


def write_given_model(path: Path, district: District, model: CityModel) -> None:
    """All that it held stays, and each surveyed building gains a geometry and its figures."""
    objects, names = dict(model.objects), list(model.buildings)
    numbers = {point: index for index, point in enumerate(model.points)}
    # The file may hold a vertex twice, and its indices must stay as they are.
    vertices, steps = list(model.points), model.scale * model.units * METRE

    def number(point: Point) -> int:
        if point not in numbers:
            numbers[point] = len(vertices)
            vertices.append(point)
        return numbers[point]

    def to_plan(points: np.ndarray) -> np.ndarray:
        on_map = district.footprints.placement.to_file(points)
        return (on_map - model.origin[:2]) * model.units[:2] * METRE

    for building in tracked("modelling", district.surveyed, "building"):
        openings = placed(district, district.footprints.walls_of(building), to_plan)
        levels = openings.levels - model.origin[2] * model.units[2] * METRE
        for part in model.buildings[names[building]]:
            given = model.geometry(part) or {}
            if float(given["lod"]) < 3:
                faces = with_openings(model.faces(part), openings._replace(levels=levels), steps)
                finer = _geometry(faces, boundaries_of(faces, number), given)
                others = [x for x in objects[part]["geometry"] if x.get("lod") != finer["lod"]]
                objects[part] = objects[part] | {"geometry": [*others, finer]}
        own = objects[names[building]]
        attributes = _figures(district, building) | (own.get("attributes") or {})
        objects[names[building]] = own | {"attributes": attributes}
    epsg = model.crs.to_epsg() or model.crs.to_2d().to_epsg()
    document = model.document | {"CityObjects": objects}
    write_city(path, document, np.array(vertices), model.scale, model.origin, epsg)


def _geometry(faces: Sequence[Face], boundaries: list, given: Json) -> Json:
    surfaces = copy.deepcopy((given.get("semantics") or {}).get("surfaces", []))
    surfaces, values = semantics_of(faces, {str(at): x for at, x in enumerate(surfaces)})
    is_solid = given["type"] == "Solid" and len(given["boundaries"]) == 1
    return {
        "type": "Solid" if is_solid else "MultiSurface",
        "lod": "3",
        "boundaries": [boundaries] if is_solid else boundaries,
        "semantics": {"surfaces": surfaces, "values": [values] if is_solid else values},
    }


def _figures(district: District, building: int) -> Json:
    row = district.building_row(building)
    return {name: x for name, x in row.items() if x is not None and name != "building_id"}


def write_blocks(path: Path, district: District, blocks: Sequence[Block]) -> None:
    """A building of several polygons has a part for each."""
    placement, numbers = district.footprints.placement, dict[Point, int]()
    crs = placement.metric_crs()

    def on_map(points: np.ndarray) -> np.ndarray:
        return reprojected(placement.to_file(points), placement.crs, crs)

    origin = on_map(np.zeros(2)).round()

    def to_plan(points: np.ndarray) -> np.ndarray:
        return (on_map(points) - origin) * METRE

    solids: dict[int, list[Json]] = {}
    for block in tracked("modelling", blocks, "building"):
        rings = [to_plan(ring).round().astype(int).tolist() for ring in block.rings]
        openings = placed(district, block.walls.tolist(), to_plan, block.height)
        faces = with_openings(_prism(rings, round(block.height * METRE)), openings, np.ones(3))
        boundaries = boundaries_of(faces, lambda x: numbers.setdefault(x, len(numbers)))
        solid = _geometry(faces, boundaries, {"type": "Solid", "boundaries": [boundaries]})
        solids.setdefault(block.building, []).append(solid)

    objects: dict[str, Json] = {}
    taken = set(district.footprints.ids)
    for building, own in solids.items():
        name = district.footprints.ids[building]
        whole = objects[name] = {"type": "Building", "attributes": _figures(district, building)}
        if len(own) == 1:
            whole["geometry"] = own
            continue
        for number, solid in enumerate(own, start=1):
            child = f"{name}-part-{number}"
            while child in taken:
                child += "_"
            whole.setdefault("children", []).append(child)
            objects[child] = {"type": "BuildingPart", "parents": [name], "geometry": [solid]}
    vertices, scale = np.array(list(numbers)), np.full(3, 1 / METRE)
    write_city(path, {"CityObjects": objects}, vertices, scale, np.append(origin, 0), crs.to_epsg())


def _prism(rings: list[list[list[int]]], height: int) -> list[Face]:
    low, high = ([[(x, y, z) for x, y in ring] for ring in rings] for z in (0, height))
    sides = (side for feet, tops in zip(low, high, strict=True) for side in strip(feet, tops))
    return [
        Face("ground", [ring[::-1] for ring in low], "ground"),
        Face("roof", high, "roof"),
        *(Face("wall", [side], f"wall {number}") for number, side in enumerate(sides)),
    ]
