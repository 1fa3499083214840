"""A district as a Honeybee model: a room for each storey, and the neighbours as shades."""

import json
import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import shapely

from facade_jax.building.parts import METRE
from facade_jax.city.district import District
from facade_jax.city.lod2.model import Json
from facade_jax.city.lod3.blocks import Block
from facade_jax.city.lod3.storeys import Side, levels_of, sides_of
from facade_jax.files import replacing
from facade_jax.imaging.results import GENERATOR
from facade_jax.progress import tracked

SHADING = 50
"""Buildings within as many metres of a room shade it."""


def write_honeybee(path: Path, district: District, blocks: Sequence[Block]) -> None:
    from honeybee_schema.model import Model, Room

    frame = district.footprints.frame
    model = _named("Model", "district") | {
        "version": version("honeybee-schema"),
        "properties": {"type": "ModelProperties"},
        "units": "Meters",
        "tolerance": 0.01,
        "angle_tolerance": 1.0,
        "user_data": {
            "generator": GENERATOR,
            "latitude": frame.latitude,
            "longitude": frame.longitude,
        },
        "orphaned_shades": list(_shades(district, blocks)),
    }
    Model.model_validate(model)
    rooms = (
        room
        for number, block in enumerate(tracked("zoning", blocks, "building"), start=1)
        for room in _rooms(district, block, number)
    )
    # Room by room, since a district's rooms take far more memory than their text does.
    with replacing(path) as draft, draft.open("w", encoding="ascii") as file:
        file.write(json.dumps(model).removesuffix("}") + ', "rooms": [')
        for count, room in enumerate(rooms):
            Room.model_validate(room)
            file.write("," * bool(count) + "\n" + json.dumps(room))
        file.write("]}\n")


def _named(kind: str, identifier: str) -> Json:
    properties = {"type": f"{kind}PropertiesAbridged"}
    return {"type": kind, "identifier": identifier, "properties": properties}


def _rooms(district: District, block: Block, number: int) -> Iterator[Json]:
    name = district.footprints.ids[block.building]
    # Identifiers are short and in ASCII, and EnergyPlus ignores their case.
    stem = f"{re.sub(r'[^.A-Za-z0-9_-]', '_', name)[:50]}_{number}"
    sides = sides_of(district, block)
    levels = levels_of(district, block, sides)

    def slab(storey: int, kind: str, other: int, other_kind: str, outside: str) -> Json:
        rings = [
            np.c_[x, np.full(len(x), levels[max(storey, other) - 1] / METRE)] for x in block.rings
        ]
        condition: Json = {"type": outside}
        if 0 < other < len(levels):
            objects = [f"{stem}_{other}_{other_kind}", f"{stem}_{other}"]
            condition = {"type": "Surface", "boundary_condition_objects": objects}
        return _named("Face", f"{stem}_{storey}_{kind}") | {
            "face_type": kind,
            "geometry": _polygon(*(x[::-1] if kind == "Floor" else x for x in rings)),
            "boundary_condition": condition,
        }

    for storey in range(1, len(levels)):
        faces = [
            slab(storey, "Floor", storey - 1, "RoofCeiling", "Ground"),
            slab(storey, "RoofCeiling", storey + 1, "Floor", "Outdoors"),
        ]
        for count, side in enumerate(sides, start=1):
            faces.append(
                _wall(f"{stem}_{storey}_Wall{count}", side, *levels[storey - 1 : storey + 1])
            )
        yield _named("Room", f"{stem}_{storey}") | {
            "display_name": f"{name}, storey {storey}",
            "story": f"{stem}_storey{storey}",
            "user_data": {"building_id": name},
            "faces": faces,
        }


def _wall(identifier: str, side: Side, floor: int, ceiling: int) -> Json:
    is_shared = side.is_shared(floor, ceiling)
    face: Json = _named("Face", identifier) | {
        "face_type": "Wall",
        "geometry": _polygon(side.corners(0, floor, side.length, ceiling)),
        "boundary_condition": {"type": "Adiabatic" if is_shared else "Outdoors"},
        "user_data": {"wall": side.number, "windows": "none" if is_shared else side.source},
    }
    for number, part in enumerate([] if is_shared else side.openings(floor, ceiling), start=1):
        kind = "Door" if part.kind == "door" else "Aperture"
        opening = _named(kind, f"{identifier}_{part.kind}{number}") | {
            "geometry": _polygon(side.corners(*part[1:])),
            "boundary_condition": {"type": "Outdoors"},
        }
        face.setdefault(f"{kind.lower()}s", []).append(opening)
    return face


def _shades(district: District, blocks: Sequence[Block]) -> Iterator[Json]:
    """The walls of the neighbours that are not rooms, where a city model gives their heights."""
    footprints, walls = district.footprints, district.footprints.walls
    plans = [block.plan for block in blocks]
    _, near = shapely.STRtree(footprints.polygons).query(plans, "dwithin", SHADING)
    is_shade = np.isin(walls.polygons, near) & np.isfinite(walls.heights)
    is_shade &= ~np.isin(walls.buildings, [block.building for block in blocks])
    for wall in np.flatnonzero(is_shade):
        feet = np.array([walls.starts[wall], walls.ends[wall]])[[0, 1, 1, 0]]
        yield _named("Shade", f"context_{wall}") | {
            "display_name": footprints.ids[walls.buildings[wall]],
            "geometry": _polygon(np.c_[feet, walls.heights[wall] * np.array([0, 0, 1, 1])]),
            "is_detached": True,
        }


def _polygon(*rings: np.ndarray) -> Json:
    outline, *holes = (ring.round(5).tolist() for ring in rings)
    return {"type": "Face3D", "boundary": outline} | ({"holes": holes} if holes else {})
