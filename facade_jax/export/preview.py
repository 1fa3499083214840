"""Pictures of a model, drawn with a depth buffer and so without a display."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facade_jax.building.faces import Face
from facade_jax.building.geometry import Geometry
from facade_jax.building.shell import Shell
from facade_jax.building.textures import COLOURS, Texture
from facade_jax.imaging.image_files import write_image
from facade_jax.imaging.pictures import side_by_side
from facade_jax.imaging.scaling import resize, scaled_size
from facade_jax.profiling import stage

SIDE, MARGIN = 840, 12
SHRINK = 2 / 3
"""It is drawn larger than it is shown, which smooths its edges."""
YAW, PITCH = math.radians(28), math.radians(14)
LIGHT = np.array([-0.25, 0.55, 0.8])
_FRACTION = 4
"""Bits of a pixel, in OpenCV's drawing."""


def write_preview(path: Path, building: Geometry) -> None:
    write_image(path, Image.fromarray(preview(building)), compress_level=1)


def preview(building: Geometry) -> np.ndarray:
    with stage("preview"):
        side = building.massing.side
        return side_by_side(views(building.shell, building.texture, side.quarters if side else 1))


def views(shell: Shell, texture: Texture | None, way: int) -> dict[str, np.ndarray]:
    """From the front right (1) or left (-1): textured if it can be, solid, and as a wireframe."""
    faces, normals = shell.faces, shell.normals
    points = np.array([point for face in faces for point in face.rings[0]])
    camera, size = _camera(points, way * YAW)
    outlines = [[ring @ camera[:, :3].T + camera[:, 3] for ring in face.rings] for face in faces]
    owners, nearness = _rasterise(outlines, normals @ np.linalg.inv(camera[:, :3]), size)

    light = 0.76 + 0.24 * normals @ LIGHT
    colours = np.array([COLOURS[face.kind] for face in faces]) * light[:, None]
    panels: dict[str, np.ndarray] = {
        "solid": np.vstack([colours, (255,) * 3]).astype(np.uint8).take(owners, axis=0)
    }
    if texture:
        panels = {"textured": _textured(faces, light, owners, nearness, camera, texture)} | panels

    wires = np.full(size, 255, np.uint8)
    rings = [_drawable(ring) for outline in outlines for ring in outline]
    cv2.polylines(wires, rings, True, (205,), 1, cv2.LINE_8, _FRACTION)
    wires[:-1, :-1][(owners[1:, :-1] != owners[:-1, :-1]) | (np.diff(owners)[:-1] != 0)] = 0
    panels["wireframe"] = cv2.merge([wires] * 3)
    return {title: resize(x, scaled_size(size, SHRINK)) for title, x in panels.items()}


def _rasterise(
    outlines: Sequence[Sequence[np.ndarray]], normals: np.ndarray, size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The index of each pixel's nearest face, or -1; and its z. Points are pixels and nearness."""
    owners, nearness = np.full(size, -1, np.int32), np.full(size, -np.inf, np.float32)
    rows, columns = (np.arange(0.5, side, dtype=np.float32) for side in size)
    for index in np.flatnonzero(normals[:, 2] > 1e-3 * np.linalg.norm(normals, axis=1)).tolist():
        rings, normal = outlines[index], normals[index] / normals[index, 2]
        left, top = np.maximum(rings[0].min(axis=0)[:2], 0).astype(int).tolist()
        right, bottom = np.ceil(rings[0].max(axis=0)[:2]).astype(int).tolist()
        span = np.s_[top:bottom, left:right]
        mask = np.zeros(owners[span].shape, np.uint8)
        cv2.fillPoly(mask, [_drawable(x - (left, top, 0)) for x in rings], (1,), shift=_FRACTION)
        across, down, height = np.array([*normal[:2], normal @ rings[0][0]], np.float32)
        own = (height - down * rows[span[0], None]) - across * columns[span[1]]
        wins = mask.view(bool) & (own > nearness[span])
        np.copyto(nearness[span], own, where=wins)
        np.copyto(owners[span], index, where=wins, casting="unsafe")
    return owners, nearness


def _camera(points: np.ndarray, yaw: float) -> tuple[np.ndarray, tuple[int, int]]:
    """The (3, 4) parallel projection that fits the points, and the picture's size."""
    right = np.array([math.cos(yaw), 0, -math.sin(yaw)])
    near = np.array([-right[2], math.tan(PITCH), right[0]]) * math.cos(PITCH)
    axes = np.array([right, np.cross(right, near), near])
    axes *= (SIDE - 2 * MARGIN) / np.ptp(points @ axes[:2].T, axis=0).max()
    seen = points @ axes.T
    width, height, _ = (np.ptp(seen, axis=0) + 2 * MARGIN).astype(int).tolist()
    return np.c_[axes, MARGIN - seen.min(axis=0)], (height, width)


def _textured(
    faces: Sequence[Face],
    light: np.ndarray,
    owners: np.ndarray,
    nearness: np.ndarray,
    camera: np.ndarray,
    texture: Texture,
) -> np.ndarray:
    rows, columns = np.nonzero(owners >= 0)
    seen = np.c_[columns + 0.5, rows + 0.5, nearness[rows, columns]]
    points, own = (seen - camera[:, 3]) @ np.linalg.inv(camera[:, :3]).T, owners[rows, columns]
    x, y = texture.places(points, faces, own).astype(int).T
    picture = np.full((*owners.shape, 3), 255, np.uint8)
    picture[rows, columns] = texture.picture[y, x] * (light[own, None] * 1.06).clip(max=1)
    return picture


def _drawable(ring: np.ndarray) -> np.ndarray:
    return ((ring[:, :2] - 0.5) * 2**_FRACTION).round().astype(np.int32)
