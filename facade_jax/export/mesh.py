"""A building as triangles with one part for each class, in GLB and OBJ."""

import io
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from PIL import Image

from facade_jax.data.results import GENERATOR
from facade_jax.export.shell import Face, Model
from facade_jax.export.sweep import swept_triangles
from facade_jax.export.textures import COLOURS, Texture
from facade_jax.facade.building import METRE
from facade_jax.files import write_bytes

MOST_CORNERS = 1000
"""Of a face that gets Delaunay's plump triangles, which GEOS takes quadratic time to find."""


class Mesh(NamedTuple):
    """Faces share no vertices, so that each is shaded flat."""

    vertices: np.ndarray
    """In metres."""
    normals: np.ndarray
    triangles: np.ndarray
    places: np.ndarray | None
    """In the texture, from 0 to 1 and from its bottom left."""


def meshes_of(model: Model, texture: Texture | None) -> dict[str, Mesh]:
    by_kind = {kind: [at for at, x in enumerate(model.faces) if x.kind == kind] for kind in COLOURS}
    return {
        kind: _mesh([model.faces[at] for at in own], model.normals[own], texture)
        for kind, own in by_kind.items()
        if own
    }


def _mesh(faces: Sequence[Face], normals: np.ndarray, texture: Texture | None) -> Mesh:
    points = np.array([point for face in faces for ring in face.rings for point in ring])
    counts = [sum(map(len, face.rings)) for face in faces]
    starts = np.cumsum([0, *counts])
    triangles = np.concatenate(
        [_triangles(face, normals[at]) + starts[at] for at, face in enumerate(faces)]
    )
    places = None
    if texture:
        is_pictured = np.repeat([face.is_pictured for face in faces], counts)
        pixels = texture.places(points, is_pictured, np.array(faces[0].kind == "roof"))
        places = abs(pixels / texture.picture.shape[1::-1] - (0, 1))
    return Mesh(points / METRE, normals.repeat(counts, axis=0), triangles, places)


def _triangles(face: Face, normal: np.ndarray) -> np.ndarray:
    """Every corner is used, so that neighbouring faces share whole edges."""
    if len(face.rings) == 1 and len(face.rings[0]) <= 4:
        return np.array([(0, 1, 2), (0, 2, 3)][: len(face.rings[0]) - 2])
    # A roof is flattened as it is seen from the street, where its dormers are rectangles.
    axis = 2 if abs(normal[2]) > 1e-6 else int(abs(normal).argmax())
    outline, *holes = rings = [np.delete(ring, axis, axis=1) for ring in face.rings]
    index_of = {tuple(point): at for at, point in enumerate(np.concatenate(rings).tolist())}
    way = 1 if shapely.LinearRing(outline).is_ccw else -1
    if len(index_of) > MOST_CORNERS:
        swept = swept_triangles([[(x, y) for x, y in ring[::way].tolist()] for ring in rings])
        return np.array([[index_of[point] for point in own[::way]] for own in swept])
    pieces = shapely.constrained_delaunay_triangles(shapely.Polygon(outline, holes))
    pieces = shapely.orient_polygons(pieces, exterior_cw=way < 0)
    corners = [index_of[x, y] for x, y in shapely.get_coordinates(pieces).tolist()]
    return np.reshape(corners, (-1, 4))[:, :3]


def encoded(texture: Texture) -> bytes:
    file = io.BytesIO()
    Image.fromarray(texture.picture).save(file, "JPEG", quality=92, comment=GENERATOR)
    return file.getvalue()


def write_glb(path: Path, meshes: dict[str, Mesh], jpeg: bytes | None) -> None:
    import trimesh
    from trimesh.visual.material import PBRMaterial

    def material(name: str, **look: Any) -> PBRMaterial:
        return PBRMaterial(name, metallicFactor=0.0, roughnessFactor=0.9, **look)

    def sign(tree: dict[str, Any]) -> None:
        rest = {key: tree.pop(key) for key in list(tree)}
        del rest["asset"]
        tree.update(asset={"generator": GENERATOR, "version": "2.0"}, **rest)

    photo = jpeg and material("facade", baseColorTexture=Image.open(io.BytesIO(jpeg)))
    scene = trimesh.Scene()
    for kind, mesh in meshes.items():
        # glTF's colour factors are linear.
        own = photo or material(kind, baseColorFactor=[*np.divide(COLOURS[kind], 255) ** 2.2, 1.0])
        visual = trimesh.visual.TextureVisuals(mesh.places, own)
        part = trimesh.Trimesh(
            mesh.vertices, mesh.triangles, vertex_normals=mesh.normals, visual=visual, process=False
        )
        scene.add_geometry(part, node_name=kind, geom_name=kind)
    write_bytes(path, trimesh.exchange.gltf.export_glb(scene, True, tree_postprocessor=sign))


def obj_companions(path: Path) -> tuple[Path, Path]:
    """Where an OBJ's materials and its texture go.

    The formats cannot quote a file's name, so a space, a comment's # or an option's - becomes _.
    A checksum then keeps the files of "a b" apart from those of "a_b".
    """
    stem = re.sub(r'^-|[\s#"\\\ud800-\udfff]', "_", path.stem)
    if stem != path.stem:
        stem += f"-{zlib.crc32(os.fsencode(path.stem)):08x}"
    return path.with_name(f"{stem}.mtl"), path.with_name(f"{stem}.texture.jpg")


def write_obj(path: Path, meshes: dict[str, Mesh], jpeg: bytes | None) -> None:
    """With its `obj_companions`. trimesh would lose the normals, and name all textures alike."""
    (library, picture), materials = obj_companions(path), []
    if jpeg:
        write_bytes(picture, jpeg)
    for kind in meshes:
        colour = "Kd {:.3f} {:.3f} {:.3f}".format(*np.divide(COLOURS[kind], 255))
        look = ["Kd 1 1 1", f"map_Kd {picture.name}"] if jpeg else [colour]
        materials += [f"newmtl {kind}", *look, "Ks 0 0 0"]
    for file, lines in ((library, materials), (path, [f"mtllib {library.name}", *_obj(meshes)])):
        text = "\n".join([f"# Made by {GENERATOR}. Metres, with y up.", *lines, ""])
        write_bytes(file, text.encode())


def _obj(meshes: dict[str, Mesh]) -> Iterator[str]:
    first = 1
    for kind, mesh in meshes.items():
        yield from (f"o {kind}", f"usemtl {kind}")
        yield from ("v {:.3f} {:.3f} {:.3f}".format(*x) for x in mesh.vertices.tolist())
        yield from ("vn {:.4f} {:.4f} {:.4f}".format(*x) for x in mesh.normals.tolist())
        corner = "{0}//{0}"
        if mesh.places is not None:
            corner = "{0}/{0}/{0}"
            yield from ("vt {:.5f} {:.5f}".format(*x) for x in mesh.places.tolist())
        yield from (
            "f " + " ".join(map(corner.format, x)) for x in (mesh.triangles + first).tolist()
        )
        first += len(mesh.vertices)
