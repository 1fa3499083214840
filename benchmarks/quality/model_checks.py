"""What a 3-D model's files must satisfy, judged from the files alone. Each check yields faults."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import shapely
import trimesh

PLANAR = 0.002
"""In metres. Vertices are whole millimetres."""
FOLD = 20
"""In degrees, as val3dity has it by default."""
_LOAD = """
import json, sys
from cjio import cityjson
for path in json.load(sys.stdin):
    try:
        cityjson.reader(open(path, encoding="utf-8")).get_info(long=True)
    except Exception as error:
        print(path, repr(error))
"""
_VALIDATE = """
const {validateBytes} = require("gltf-validator"), fs = require("fs");
(async () => {
  for (const file of JSON.parse(fs.readFileSync(0))) {
    const {issues} = await validateBytes(new Uint8Array(fs.readFileSync(file)));
    for (const x of issues.messages) if (x.severity < 2) console.log(file, x.code, x.message);
  }
})();
"""


def cityjson_faults(path: Path) -> Iterator[str]:
    """Those of its LoD3 solids that the schema lets through."""
    city = json.loads(path.read_bytes())
    vertices = np.array(city["vertices"]) * city["transform"]["scale"]
    for name, own in city["CityObjects"].items():
        if any(name not in city["CityObjects"][x]["parents"] for x in own.get("children", ())):
            yield f"{name}: a child does not name it"
        for geometry in (x for x in own.get("geometry", ()) if x["lod"] == "3"):
            (shell,) = geometry["boundaries"]
            yield from (f"{name}: {fault}" for fault in solid_faults(shell, vertices))
            if semantics := geometry.get("semantics"):
                yield from (f"{name}: {x}" for x in _semantic_faults(semantics, len(shell)))


def honeybee_faults(path: Path) -> list[str]:
    """By the command `honeybee` of honeybee-core, which needs an environment of its own."""
    command = ["honeybee", "validate", "model", "--json", str(path)]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return [*filter(None, [report["fatal_error"]]), *(x["message"] for x in report["errors"])]


def cjio_faults(paths: Sequence[Path]) -> list[str]:
    """In a process of its own, since importing cjio changes how `json` writes every number."""
    return _lines_of([sys.executable, "-c", _LOAD], paths)


def solid_faults(shell: Sequence[Sequence[Sequence[int]]], vertices: np.ndarray) -> Iterator[str]:
    rings = [ring for face in shell for ring in face]
    if not all(0 <= index < len(vertices) for ring in rings for index in ring):
        yield "an index is out of range"
        return
    if any(len(set(ring)) < max(3, len(ring)) for ring in rings):
        yield "a ring repeats a vertex"
    edges = Counter(edge for ring in rings for edge in zip(ring, [*ring[1:], ring[0]], strict=True))
    if any(count != 1 or edges[b, a] != 1 for (a, b), count in edges.items()):
        yield "the shell is open, or its faces disagree on the outside"
    volume = 0.0
    for face in shell:
        points = [vertices[ring] - vertices[rings[0][0]] for ring in face]
        areas = np.array([np.cross(x, np.roll(x, -1, axis=0)).sum(axis=0) for x in points])
        normal, everything = areas[0] / np.linalg.norm(areas[0]), np.concatenate(points)
        volume += areas.sum(axis=0) @ points[0][0]
        centred = everything - everything.mean(axis=0)
        axes = np.linalg.svd(centred, full_matrices=False)[2]
        if abs(centred @ axes[2]).max() > PLANAR:
            yield "a face is not flat"
        if (areas[1:] @ normal >= 0).any():
            yield "a hole runs the same way as its outline"
        flat = shapely.Polygon(points[0] @ axes[:2].T, [x @ axes[:2].T for x in points[1:]])
        if not flat.is_valid:
            yield "a face crosses itself"
        elif _fold(flat, everything) > FOLD:
            yield "a face has a fold"
    if volume <= 0:
        yield "the shell is inside out"


def _fold(flat: shapely.Polygon, points: np.ndarray) -> float:
    """The degrees between the normals of its Delaunay triangles, as in val3dity's rule 204."""
    closing = np.cumsum([len(ring.coords) for ring in shapely.get_rings(flat)]) - 1
    places = np.delete(shapely.get_coordinates(flat), closing, axis=0).tolist()
    index_of = {tuple(place): index for index, place in enumerate(places)}
    pieces = shapely.orient_polygons(shapely.constrained_delaunay_triangles(flat))
    corners = points[[index_of[x, y] for x, y in shapely.get_coordinates(pieces).tolist()]]
    normals = np.cross(corners[1::4] - corners[::4], corners[2::4] - corners[::4])
    normals = normals[normals.any(axis=1)]  # Three points on one line have none.
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return float(np.degrees(np.arccos((normals @ normals.T).min().clip(-1, 1))))


def _semantic_faults(semantics: dict[str, Any], faces: int) -> Iterator[str]:
    surfaces, (values,) = semantics["surfaces"], semantics["values"]
    if len(values) != faces or set(values) != set(range(len(surfaces))):
        yield "the faces and the semantic surfaces do not pair up"
    for index, surface in enumerate(surfaces):
        is_opening = surface["type"] in ("Window", "Door")
        if is_opening and index not in surfaces[surface["parent"]]["children"]:
            yield "an opening's parent does not list it"


def parts_of(path: Path) -> dict[str, trimesh.Trimesh]:
    options = {"split_objects": True, "group_material": False} if path.suffix == ".obj" else {}
    return dict(trimesh.load_scene(path, process=False, **options).geometry)


def is_closed(parts: dict[str, trimesh.Trimesh]) -> bool:
    """Whether all but the balconies are one watertight body that faces outwards."""
    triangles = np.concatenate([x.triangles for name, x in parts.items() if name != "balcony"])
    vertices, faces = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    return trimesh.Trimesh(vertices, faces.reshape(-1, 3), process=False).is_volume


def front_view(
    parts: dict[str, trimesh.Trimesh], to_pixels: np.ndarray, shape: tuple
) -> np.ndarray:
    """bool: where a window is the nearest surface. `to_pixels` is a homography from x and y."""
    scale, facing = 4, []
    for name, part in parts.items():
        facing += [(x[:, 2].min(), name, x) for x in part.triangles[part.face_normals[:, 2] > 0.01]]
    canvas = np.zeros((scale * shape[0], scale * shape[1]), np.uint8)
    # Only a balcony stands before another face, and none is covered by it alone.
    for _, name, triangle in sorted(facing, key=lambda x: (x[1] == "balcony", x[0])):
        points = cv2.perspectiveTransform(triangle[None, :, :2].astype(float), to_pixels)[0]
        corners = (16 * (scale * points - 0.5)).round().astype(np.int32)
        cv2.fillConvexPoly(canvas, corners, (255 * (name == "window"),), shift=4)
    return cv2.resize(canvas, shape[1::-1], interpolation=cv2.INTER_AREA) > 127


def has_validator() -> bool:
    """Khronos's, from `npm install gltf-validator`, where Node.js or NODE_PATH finds it."""
    command = ["node", "-e", 'require("gltf-validator")']
    return (
        bool(shutil.which("node")) and not subprocess.run(command, capture_output=True).returncode
    )


def glb_faults(paths: Sequence[Path]) -> list[str]:
    """The validator's errors and warnings."""
    return _lines_of(["node", "-e", _VALIDATE], paths)


def _lines_of(command: list[str], paths: Sequence[Path]) -> list[str]:
    names = json.dumps(list(map(str, paths)))
    done = subprocess.run(command, input=names, text=True, capture_output=True, check=True)
    return done.stdout.splitlines()
