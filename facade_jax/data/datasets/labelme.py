"""LabelMe's JSON annotations, one a photo, and the dataset that they make."""

import base64
import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from facade_jax.data.datasets.dataset import Dataset, name_some
from facade_jax.data.datasets.faults import sound
from facade_jax.data.datasets.folders import check_same_size, check_stored_size
from facade_jax.data.datasets.polygons import (
    BACKGROUND,
    Outline,
    check_counts,
    painted_example,
    rectangle,
)
from facade_jax.data.example import IGNORE, Example
from facade_jax.data.photos import read_photo
from facade_jax.errors import FacadeError
from facade_jax.files import read_json
from facade_jax.vocabulary import class_key

_WITHOUT_AREA = ("point", "points", "line", "linestrip")
# The two labels that LabelMe's own examples reserve.
_UNLABELLED, _BACKGROUND = "__ignore__", "_background_"


class Region(NamedTuple):
    name: str
    """Its label, as `class_key` spells it."""
    points: np.ndarray


class Annotation(NamedTuple):
    path: Path
    regions: list[Region]
    shape: tuple[int, int] | None
    """The height and width of the photo that was annotated, if the file says."""
    photo_path: PureWindowsPath
    has_photo: bool


def is_labelme(path: Path) -> bool:
    document = read_json(path)
    return isinstance(document, dict) and "shapes" in document


def read_labelme(path: Path) -> Annotation:
    document = read_json(path)
    try:
        regions = [_region(shape, path) for shape in document["shapes"]]
        height, width = document.get("imageHeight"), document.get("imageWidth")
        return Annotation(
            path,
            check_counts([region for region in regions if region is not None], path),
            (int(height), int(width)) if height and width else None,
            PureWindowsPath(document.get("imagePath") or ""),
            bool(document.get("imageData")),
        )
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        reason = f"no {error}" if isinstance(error, KeyError) else error
        raise FacadeError(f"{path}: not a LabelMe annotation ({reason})") from error


def labelled_classes(files: Mapping[str, Path]) -> tuple[dict[str, Path], dict[str, Path]]:
    """The names that were drawn, each with the first file that has it; and the readable files."""
    first_use: dict[str, Path] = {}

    def note(stem: str) -> None:
        for region in read_labelme(files[stem]).regions:
            if region.name not in (_UNLABELLED, BACKGROUND):
                first_use.setdefault(region.name, files[stem])

    return first_use, {stem: files[stem] for stem in sound(files, note)}


def labelme_dataset(
    name: str,
    classes: tuple[str, ...],
    files: Mapping[str, Path],
    photos: Mapping[str, Path],
    paint_order: Callable[[list[Outline]], list[Outline]] | None = None,
) -> Dataset:
    """`photos` are the image files at hand, by stem. Labels and sizes are checked at once."""
    photo_files: dict[str, Path] = {}

    def check(stem: str) -> None:
        annotation = read_labelme(files[stem])
        _outlines(annotation, classes)
        if photo := _find_photo(annotation, photos.get(stem)):
            photo_files[stem] = photo

    def read_example(stem: str) -> Example:
        annotation = read_labelme(files[stem])
        if stem in photo_files:
            photo = read_photo(photo_files[stem])
        else:
            photo = read_photo(annotation.path, _embedded_photo(annotation.path))
        if annotation.shape:
            source = photo_files.get(stem, stem)
            check_same_size(source, photo.shape, annotation.path, annotation.shape)
        return painted_example(photo, _outlines(annotation, classes), classes, paint_order)

    stems = sound(files, check)
    # Not an error: LabelMe leaves a photo without a file until someone annotates it.
    lone = {path.resolve(): path for stem, path in photos.items() if stem not in files}
    for path in photo_files.values() if lone else ():
        lone.pop(path.resolve(), None)
    if photo_files and lone:
        logging.getLogger(__name__).warning(
            "left out, with no labels: %s", name_some(sorted(lone.values()))
        )
    return Dataset(name, classes, stems, read_example, None, {}, photo_files)


def _outlines(annotation: Annotation, classes: Sequence[str]) -> list[Outline]:
    label_of = {class_key(name): index for index, name in enumerate(classes)}
    label_of[_UNLABELLED] = IGNORE
    for name, _ in annotation.regions:
        if name not in label_of:
            raise FacadeError(
                f"{annotation.path}: the label {name!r} is not one of {', '.join(classes)}"
            )
    return [Outline(label_of[name], points) for name, points in annotation.regions]


def _find_photo(annotation: Annotation, namesake: Path | None) -> Path | None:
    """Pairs by stem first, because `imagePath` goes stale when photos are renamed."""
    folder, named = annotation.path.parent, annotation.photo_path
    candidates = [namesake, folder / named.as_posix(), folder / named.name]
    photo = next((path for path in candidates if path and path.is_file()), None)
    if not (photo or annotation.has_photo):
        raise FacadeError(f"no photo for {annotation.path}")
    if photo and annotation.shape:
        check_stored_size(photo, annotation.path, annotation.shape)
    return photo


def _embedded_photo(path: Path) -> bytes:
    try:
        return base64.b64decode(read_json(path)["imageData"])
    except (TypeError, ValueError) as error:
        raise FacadeError(f"{path}: its imageData is not base64") from error


def _region(shape: dict[str, Any], path: Path) -> Region | None:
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

    if not isinstance(shape["label"], str) or not (name := class_key(shape["label"])):
        raise FacadeError(f"{path}: a shape has the label {shape['label']!r}; give it a name")
    return Region(BACKGROUND if name == _BACKGROUND else name, points)
