"""A building in GLB and OBJ."""

import io
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from facade_jax.building.geometry import Geometry
from facade_jax.building.meshes import Mesh
from facade_jax.building.textures import COLOURS
from facade_jax.files import write_bytes
from facade_jax.imaging.results import GENERATOR

OBJ_COMPANIONS = (".mtl", ".texture.jpg")


def write_glb(path: Path, building: Geometry) -> None:
    import trimesh
    from trimesh.visual.material import PBRMaterial

    def material(name: str, **look: Any) -> PBRMaterial:
        return PBRMaterial(name, metallicFactor=0.0, roughnessFactor=0.9, **look)

    def sign(tree: dict[str, Any]) -> None:
        rest = {key: tree.pop(key) for key in list(tree)}
        del rest["asset"]
        tree.update(asset={"generator": GENERATOR, "version": "2.0"}, **rest)

    picture = building.texture and Image.open(io.BytesIO(building.texture.jpeg))
    photo = picture and material("facade", baseColorTexture=picture)
    scene = trimesh.Scene()
    for kind, mesh in building.meshes.items():
        # glTF's colour factors are linear.
        own = photo or material(kind, baseColorFactor=[*np.divide(COLOURS[kind], 255) ** 2.2, 1.0])
        visual = trimesh.visual.TextureVisuals(mesh.places, own)
        part = trimesh.Trimesh(
            mesh.vertices, mesh.triangles, vertex_normals=mesh.normals, visual=visual, process=False
        )
        scene.add_geometry(part, node_name=kind, geom_name=kind)
    write_bytes(path, trimesh.exchange.gltf.export_glb(scene, True, tree_postprocessor=sign))


def obj_companions(path: Path) -> list[Path]:
    """Where an OBJ's materials and its texture go.

    The formats cannot quote a file's name, so a space, a comment's # or an option's - becomes _.
    A checksum then keeps the files of "a b" apart from those of "a_b".
    """
    stem = re.sub(r'^-|[\s#"\\\ud800-\udfff]', "_", path.stem)
    if stem != path.stem:
        stem += f"-{zlib.crc32(os.fsencode(path.stem)):08x}"
    return [path.with_name(stem + ending) for ending in OBJ_COMPANIONS]


def write_obj(path: Path, building: Geometry) -> None:
    """With its `obj_companions`. trimesh would lose the normals, and name all textures alike."""
    (library, picture), materials = obj_companions(path), []
    meshes, jpeg = building.meshes, building.texture and building.texture.jpeg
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
