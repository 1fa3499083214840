"""LabelMe's JSON annotation of one photo."""

import base64
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from facade_jax.data.classes import class_key
from facade_jax.data.datasets.polygons import Outline, rectangle
from facade_jax.errors import FacadeError
from facade_jax.files import read_json

_WITHOUT_AREA = ("point", "points", "line", "linestrip")


class Annotation(NamedTuple):
    outlines: list[Outline]
    shape: tuple[int, int] | None
    """The height and width of the photo that was annotated, if the file says."""
    photo_path: PureWindowsPath
    has_photo: bool


def read_labelme(path: Path, classes: Sequence[str]) -> Annotation:
    document = read_json(path)
    try:
        outlines = [_outline(shape, classes, path) for shape in document["shapes"]]
        height, width = document.get("imageHeight"), document.get("imageWidth")
        return Annotation(
            [outline for outline in outlines if outline is not None],
            (int(height), int(width)) if height and width else None,
            PureWindowsPath(document.get("imagePath") or ""),
            bool(document.get("imageData")),
        )
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        reason = f"no {error}" if isinstance(error, KeyError) else error
        raise FacadeError(f"{path}: not a LabelMe annotation ({reason})") from error


def embedded_photo(path: Path) -> bytes:
    try:
        return base64.b64decode(read_json(path)["imageData"])
    except (TypeError, ValueError) as error:
        raise FacadeError(f"{path}: its imageData is not base64") from error


def _outline(shape: dict[str, Any], classes: Sequence[str], path: Path) -> Outline | None:
    kind = shape.get("shape_type") or "polygon"
    points = np.array(shape["points"], float)
    if kind in _WITHOUT_AREA or len(points) < (3 if kind == "polygon" else 2):
        return None
    if points.shape[1:] != (2,) or not np.isfinite(points).all():
        raise ValueError("points must be pairs of numbers")

    if kind == "rectangle":
        points = rectangle(points.min(axis=0), points.max(axis=0))
    elif kind == "circle":
        angles = np.linspace(0, 2 * np.pi, 128, endpoint=False)
        radius = np.linalg.norm(points[1] - points[0])
        points = points[0] + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    elif kind not in ("polygon", "oriented_rectangle"):
        raise FacadeError(f"{path}: shapes of type {kind!r} cannot be read; use polygons")

    keys = [class_key(name) for name in classes]
    if class_key(shape["label"]) not in keys:
        raise FacadeError(
            f"{path}: the label {shape['label']!r} is not one of {', '.join(classes)}"
        )
    return Outline(keys.index(class_key(shape["label"])), points)
