"""LabelMe's JSON annotations, one a photo, and the dataset that they make."""

import base64
import difflib
import logging
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.faults import leave_out, sound
from facade_jax.data.datasets.polygons import (
    BACKGROUND,
    CUT_NUMBER,
    Outline,
    Shape,
    Stencil,
    check_counts,
    drawn_size,
    painted_example,
    rectangle,
    with_background,
)
from facade_jax.data.example import Example
from facade_jax.errors import FacadeError
from facade_jax.files import expecting, read_json
from facade_jax.imaging.classes import checked_classes
from facade_jax.imaging.image_files import open_image, read_photo
from facade_jax.imaging.masks.files import check_same_size
from facade_jax.vocabulary import IGNORE, class_key

_KEY = re.compile(rb'"shapes"\s*:\s*\[|"image(Path|Data)"\s*:')
_POLYGONS = ("polygon", "oriented_rectangle", "rotation", "quadrilateral")
_WITHOUT_AREA = ("point", "points", "line", "linestrip")
# The two labels that LabelMe's own examples reserve.
_UNLABELLED, _BACKGROUND = "__ignore__", "_background_"


class _Region(NamedTuple):
    name: str
    """Its label, as `class_key` spells it."""
    points: np.ndarray
    bitmap: str | None = None
    """A PNG in base64, whose top left pixel lies at the first point."""


class _Annotation(NamedTuple):
    path: Path
    regions: list[_Region]
    shape: tuple[int, int] | None
    """The height and width of the photo that was annotated, if the file says."""
    photo_path: PureWindowsPath
    photo_data: str | None


def is_labelme(path: Path) -> bool:
    """Its start nearly always shows it, which spares reading a photo that it may hold."""
    with path.open("rb") as file:
        if _KEY.search(file.read(4096)):
            return True
    document = read_json(path)
    return isinstance(document, dict) and "shapes" in document


def labelme_dataset(
    name: str,
    classes: tuple[str, ...] | None,
    files: Mapping[str, Path],
    photos: Mapping[str, Path],
    paint_order: Callable[[list[Shape]], list[Shape]] | None = None,
) -> Dataset:
    """`photos` are the image files at hand, by stem. Without `classes`, they are those drawn."""
    lone = {path.resolve(): path for path in photos.values()}
    at_hand = frozenset(lone)
    photo_files: dict[str, Path] = {}
    first_use: dict[str, Path] = {}
    file_of: dict[Path, Path] = {}

    def check(stem: str) -> None:
        annotation = _read(files[stem])
        if photo := _find_photo(annotation, photos.get(stem), at_hand):
            real = photo.resolve()
            lone.pop(real, None)
            drawn_size(photo, annotation.path, annotation.shape)
            if (other := file_of.setdefault(real, annotation.path)) != annotation.path:
                raise FacadeError(f"{other} and {annotation.path} both label {real}; remove one")
        if classes:
            _labels(annotation, classes)
        for region in annotation.regions:
            if region.name not in (_UNLABELLED, BACKGROUND):
                first_use.setdefault(region.name, annotation.path)
        if photo:
            photo_files[stem] = photo

    stems = sound(files, check)
    if not (classes or first_use) and len(stems) == len(files):
        raise FacadeError(f"{min(files.values())} and the other LabelMe files hold no polygon")
    names = classes or with_background(_found_classes(first_use))

    def read_example(stem: str) -> Example:
        annotation = _read(files[stem])
        if stem in photo_files:
            photo = read_photo(photo_files[stem])
        else:
            photo = read_photo(annotation.path, _decoded(annotation.photo_data, annotation.path))
        if annotation.shape:
            source = photo_files.get(stem, stem)
            check_same_size(source, photo.shape, annotation.path, annotation.shape)
        pairs = zip(_labels(annotation, names), annotation.regions, strict=True)
        shapes = [_shape(label, region, annotation.path) for label, region in pairs]
        return painted_example(photo, shapes, names, paint_order)

    # Not an error: LabelMe leaves a photo without a file until someone annotates it.
    faulty = {photos.get(stem) for stem in files.keys() - set(stems)}
    leave_out("with no labels", sorted(set(lone.values()) - faulty))
    return Dataset(name, names, stems, read_example, None, {}, photo_files)


def drawn_shapes(path: Path, size: Sequence[int]) -> list[tuple[str, Shape]]:
    """One file's shapes, each with the name of its label, on a photo of that height and width."""
    annotation = _read(path)
    check_same_size("", size, path, annotation.shape or size[:2])
    return [(x.name, _shape(0, x, path)) for x in annotation.regions if x.name != _UNLABELLED]


def _read(path: Path) -> _Annotation:
    document = read_json(path)
    with expecting("a LabelMe annotation", path):
        regions = [_region(shape, path) for shape in document["shapes"]]
        height, width = document.get("imageHeight"), document.get("imageWidth")
        return _Annotation(
            path,
            check_counts([region for region in regions if region is not None], path),
            (int(height), int(width)) if height and width else None,
            PureWindowsPath(document.get("imagePath") or ""),
            document.get("imageData"),
        )


def _found_classes(first_use: Mapping[str, Path]) -> tuple[str, ...]:
    names = sorted(first_use)
    classes = checked_classes(names, first_use[names[-1]].parent) if names else ()
    # A slip of the keyboard would otherwise become a class without anyone's noticing.
    for index, name in enumerate(names):
        for like in difflib.get_close_matches(name, names[:index], n=1, cutoff=0.85):
            message = "%r (in %s) and %r (in %s) are read as two classes; is one misspelt?"
            logging.getLogger(__name__).warning(
                message, like, first_use[like], name, first_use[name]
            )
    return classes


def _labels(annotation: _Annotation, classes: Sequence[str]) -> list[int]:
    label_of = {class_key(name): index for index, name in enumerate(classes)}
    label_of[_UNLABELLED] = IGNORE
    try:
        return [label_of[region.name] for region in annotation.regions]
    except KeyError as error:
        raise FacadeError(
            f"{annotation.path}: the label {error} is not one of {', '.join(classes)}"
        ) from None


def _shape(label: int, region: _Region, path: Path) -> Shape:
    if region.bitmap is None:
        return Outline(label, region.points)

    def mask() -> np.ndarray:
        with open_image(path, _decoded(region.bitmap, path)) as image:
            return np.asarray(image.convert("L")) > 0

    left, top = region.points.min(axis=0).astype(int)
    return Stencil(label, int(mask().sum()), mask, (top, left))


def _find_photo(
    annotation: _Annotation, namesake: Path | None, at_hand: frozenset[Path]
) -> Path | None:
    """Pairs by stem first, because `imagePath` goes stale when photos are renamed.

    It does tell photos of one stem apart: LabelMe used to save all subfolders' files in one.
    """
    folder, written = annotation.path.parent, annotation.photo_path
    named = folder / written.as_posix()
    if written.stem == annotation.path.stem and named.resolve() in at_hand:
        return named
    candidates = [namesake, named, folder / written.name]
    photo = next((path for path in candidates if path and path.is_file()), None)
    if not (photo or annotation.photo_data):
        hint = f", whose imagePath is {written.as_posix()}" if written.name else ""
        raise FacadeError(f"no photo for {annotation.path}{hint}")
    return photo


def _decoded(text: Any, path: Path) -> bytes:
    try:
        return base64.b64decode(text)
    except (TypeError, ValueError) as error:
        raise FacadeError(f"{path}: an image in it is not base64") from error


def _region(shape: dict[str, Any], path: Path) -> _Region | None:
    kind = shape.get("shape_type") or "polygon"
    corners = shape["points"]
    if kind in _WITHOUT_AREA:
        return None
    if any(len(x) != 2 for x in corners):
        raise ValueError(f"points must be pairs of numbers; {CUT_NUMBER}")
    if not np.isfinite(points := np.array(corners, float)).all():
        raise ValueError("points must be pairs of numbers, and not null or NaN")
    if len(points) < (3 if kind == "polygon" else 2):
        return None

    if kind == "rectangle":
        points = rectangle(points.min(axis=0), points.max(axis=0))
    elif kind == "circle":
        angles = np.linspace(0, 2 * np.pi, 128, endpoint=False)
        radius = np.linalg.norm(points[1] - points[0])
        points = points[0] + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    elif kind not in (*_POLYGONS, "mask"):
        raise FacadeError(f"{path}: shapes of type {kind!r} cannot be read; use polygons")

    if not isinstance(shape["label"], str) or not (name := class_key(shape["label"])):
        raise FacadeError(f"{path}: a shape has the label {shape['label']!r}; give it a name")
    bitmap = shape["mask"] or "" if kind == "mask" else None
    return _Region(BACKGROUND if name == _BACKGROUND else name, points, bitmap)
