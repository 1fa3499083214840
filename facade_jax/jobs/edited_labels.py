"""What a user has changed in a photo's LabelMe file or mask, against what the model gives."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facade_jax.data.datasets import polygons
from facade_jax.data.datasets.labelme import drawn_shapes
from facade_jax.errors import FacadeError
from facade_jax.facade.edits import Edit, Outline
from facade_jax.imaging.masks.files import check_same_size, read_mask
from facade_jax.imaging.photo import header_of
from facade_jax.inference.parse import Parse
from facade_jax.jobs.runner import Run
from facade_jax.jobs.runner.record import LABELME
from facade_jax.lafr import Detection
from facade_jax.pipeline.editing import edited
from facade_jax.pipeline.scene import Scene
from facade_jax.progress import warn
from facade_jax.vocabulary import (
    ELEMENTS,
    IGNORE,
    IN_WALL,
    OCCLUDERS,
    UNKNOWN,
    WALLS,
    class_key,
    classes_among,
    role_of,
)

MASK = "photos/{}.png"
SLACK = 0.51
"""In pixels. A shape whose points an editor has only rounded is unchanged."""


class Drawing(NamedTuple):
    """The shapes of a LabelMe file."""

    shapes: list[polygons.Shape]
    occluders: list[polygons.Shape]


class Labels(NamedTuple):
    """The user's, from whichever files were edited."""

    mask: np.ndarray | None
    drawing: Drawing | None


def edited_files(run: Run, photo: Path) -> dict[str, Path]:
    """By pattern, the files that correct the photo's parse."""
    entry, record = run.entries[photo], run.record
    files = {x: record.path(entry, x) for x in (LABELME, MASK) if record.is_edited(entry, x)}
    return {x: path for x, path in files.items() if x == LABELME or run.is_unchanged(photo)}


def read_labels(files: Mapping[str, Path], photo: Path, classes: Sequence[str]) -> Labels:
    """It needs no parse, so a damaged file costs none."""
    if not files:
        return Labels(None, None)
    size, _ = header_of(photo)
    drawing = _drawing(files[LABELME], size, classes) if LABELME in files else None
    if MASK not in files:
        return Labels(None, drawing)
    try:
        mask = read_mask(files[MASK], classes)
        check_same_size("", size, files[MASK], mask.shape)
    except FacadeError as error:
        if not drawing:
            raise
        warn(f"{error}; only its LabelMe file is used")
        return Labels(None, drawing)
    return Labels(mask, drawing)


def with_edits(scene: Scene, labels: Labels, corners: Sequence[float] | None) -> Scene:
    """A LabelMe file was made from the model's parse or from the edited mask: the nearer one."""
    starts = [scene]
    if labels.mask is not None:
        starts.append(edited(scene, _mask_edit(labels.mask, scene.parse), corners))
    edits = [(x, _labelme_edit(labels.drawing, x)) for x in starts if labels.drawing]
    if not edits or any(edit.is_empty for _, edit in edits):
        return starts[-1]
    if labels.mask is not None:
        warn(f"{scene.layout.photo}: where its mask and its LabelMe file differ, the file holds")
    return edited(*min(edits, key=lambda x: x[1].extent), corners)


def _mask_edit(labels: np.ndarray, parse: Parse) -> Edit:
    before, after = (
        {
            (x.class_name, x.polygon.tobytes()): x
            for x in Parse.of_mask(parse.photo, own, parse.classes).elements
        }
        for own in (parse.labels, labels)
    )
    removed = [(x.class_name, x.polygon) for key, x in before.items() if key not in after]
    added = [dataclasses.replace(x, confidence=1) for key, x in after.items() if key not in before]
    repainted = (labels != parse.labels) | _pixels_of(added, labels, parse.classes)
    return Edit(labels, repainted, np.zeros_like(repainted), removed, added)


def _labelme_edit(drawing: Drawing, scene: Scene) -> Edit:
    """Our own shapes only approximate the parse, so they are compared, and never measured."""
    classes, size = scene.parse.classes, scene.parse.labels.shape
    elements = classes_among(ELEMENTS, classes)
    ours = [polygons.Outline(classes.index(name), x) for name, x in scene.outlines()]
    same, lost, new = _compared(ours, drawing.shapes, size)

    def painted(shapes: Sequence[polygons.Shape]) -> np.ndarray:
        unlabelled = [x for x in shapes if x.label == IGNORE]
        ordered = polygons.back_to_front([x for x in shapes if x.label != IGNORE], classes, size)
        return polygons.paint(ordered + unlabelled, size, IGNORE)

    removed: list[Outline] = [(classes[x.label], x.points) for x in lost if x.label in elements]
    drawn = [x for x in new if x.label in elements]
    added = [
        Detection(classes[x.label], own, 1, False) for x in drawn for own in _outlines(x, size)
    ]
    after = painted(same + new)
    repainted = after != painted(same + drawn + [x for x in lost if x.label not in elements])
    repainted |= _pixels_of(added, after, classes)

    # Our surfaces have a notch where an element is at their edge.
    freed = _pixels_of_shapes([x for x in lost if x.label in elements], size) & ~repainted
    is_built = np.isin(after, classes_among(IN_WALL | {"roof"}, classes))
    labels = np.where(repainted | (freed & is_built), after, scene.parse.labels)
    labels[freed & ~is_built] = classes_among(WALLS, classes)[0]
    return Edit(labels, repainted, _pixels_of_shapes(drawing.occluders, size), removed, added)


def _drawing(path: Path, size: Sequence[int], classes: Sequence[str]) -> Drawing:
    """A label that the model lacks goes by its role."""
    known = {role_of(name): at for at, name in reversed(list(enumerate(classes)))}
    keys, own, occluders = list(map(class_key, classes)), [], []
    for name, shape in drawn_shapes(path, size):
        if name in keys:
            own.append(shape._replace(label=keys.index(name)))
        elif (role := role_of(name)) == UNKNOWN:
            raise FacadeError(f"{path}: the label {name!r} is not one of {', '.join(classes)}")
        elif role in OCCLUDERS - known.keys():
            occluders.append(shape)
        else:
            otherwise = known.get("wall", IGNORE) if role in IN_WALL else IGNORE
            own.append(shape._replace(label=known.get(role, otherwise)))
    return Drawing(own, occluders)


def _compared(
    ours: Sequence[polygons.Outline], theirs: Sequence[polygons.Shape], size: Sequence[int]
) -> tuple[list[polygons.Shape], list[polygons.Outline], list[polygons.Shape]]:
    """The shapes that both have, those that only we have, and those that only they have."""

    def is_same(own: polygons.Outline, other: polygons.Shape) -> bool:
        if not isinstance(other, polygons.Outline):
            return False
        if (own.label, len(own.points)) != (other.label, len(other.points)):
            return False
        points = np.clip([own.points, other.points], 0, size[::-1])
        return bool(np.ptp(points, axis=0).max() <= SLACK)

    same, lost, new = list[polygons.Shape](), list(ours), []
    for shape in theirs:
        if (at := next((at for at, x in enumerate(lost) if is_same(x, shape)), None)) is None:
            new.append(shape)
        else:
            same.append(lost.pop(at))
    return same, lost, new


def _outlines(shape: polygons.Shape, size: Sequence[int]) -> list[np.ndarray]:
    if isinstance(shape, polygons.Outline):
        return [shape.points] if shape.area else []
    mask = _pixels_of_shapes([shape], size).view(np.uint8)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [x[:, 0] + 0.5 for x in contours if cv2.contourArea(x)]


def _pixels_of_shapes(shapes: Sequence[polygons.Shape], size: Sequence[int]) -> np.ndarray:
    return polygons.paint((x._replace(label=1) for x in shapes), size, 0).view(bool)


def _pixels_of(
    elements: Sequence[Detection], labels: np.ndarray, classes: Sequence[str]
) -> np.ndarray:
    """Those within their outlines that have their labels."""
    shapes = [polygons.Outline(classes.index(x.class_name), x.polygon) for x in elements]
    own = polygons.paint(
        polygons.back_to_front(shapes, classes, labels.shape), labels.shape, IGNORE
    )
    return (own == labels) & (own != IGNORE)
