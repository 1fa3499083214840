"""A building as triangles, with one part for each class."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from facade_jax.building.faces import Face, Point
from facade_jax.building.parts import METRE
from facade_jax.building.shell import Shell
from facade_jax.building.sweep import swept_triangles
from facade_jax.building.textures import COLOURS, Texture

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


def meshes_of(shell: Shell, texture: Texture | None) -> dict[str, Mesh]:
    by_kind = {kind: [at for at, x in enumerate(shell.faces) if x.kind == kind] for kind in COLOURS}
    return {
        kind: _mesh([shell.faces[at] for at in own], shell.normals[own], texture)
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
        pixels = texture.places(points, faces, np.arange(len(faces)).repeat(counts))
        places = abs(pixels / texture.picture.shape[1::-1] - (0, 1))
    return Mesh(points / METRE, normals.repeat(counts, axis=0), triangles, places)


def _triangles(face: Face, normal: np.ndarray) -> np.ndarray:
    """Every corner is used, so that neighbouring faces share whole edges."""
    if len(face.rings) == 1 and _is_plain(face.rings[0]):
        return np.array([(0, 1, 2), (0, 2, 3)][: len(face.rings[0]) - 2])
    # A roof is flattened as it is seen from the street, where its dormers are rectangles.
    axis = 2 if abs(normal[2]) > 0.01 else int(abs(normal).argmax())
    outline, *holes = rings = [np.delete(ring, axis, axis=1) for ring in face.rings]
    index_of = {tuple(point): at for at, point in enumerate(np.concatenate(rings).tolist())}
    way = 1 if shapely.LinearRing(outline).is_ccw else -1
    steps = np.diff(outline[::way], axis=0, append=outline[::way][:1])
    if len(index_of) > MOST_CORNERS and not steps[steps[:, 0] > 0, 1].any():
        swept = swept_triangles([[(x, y) for x, y in ring[::way].tolist()] for ring in rings])
        return np.array([[index_of[point] for point in own[::way]] for own in swept])
    pieces = shapely.constrained_delaunay_triangles(shapely.Polygon(outline, holes))
    pieces = shapely.orient_polygons(pieces, exterior_cw=way < 0)
    corners = [index_of[x, y] for x, y in shapely.get_coordinates(pieces).tolist()]
    return np.reshape(corners, (-1, 4))[:, :3]


def _is_plain(ring: Sequence[Point]) -> bool:
    """Whether it is a triangle or a parallelogram."""
    if len(ring) != 4:
        return len(ring) == 3
    return all(a + c == b + d for a, b, c, d in zip(*ring, strict=True))
