"""Painting annotators' outlines into labels, and the occlusion that those labels imply."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.folders import SIDEWAYS, read_header
from facade_jax.data.example import HIDDEN, VISIBLE, Example
from facade_jax.errors import FacadeError
from facade_jax.imaging.classes import label_table
from facade_jax.imaging.masks.files import check_same_size
from facade_jax.vocabulary import (
    IGNORE,
    OCCLUDERS,
    STREET_FURNITURE,
    class_key,
    may_be_loggia,
    role_of,
)

BACKGROUND = "background"
MAX_SHAPES, MAX_CORNERS = 10_000, 200_000
CUT_NUMBER = "has a decimal comma cut one in two?"
_EDGES_AT_ONCE = 256
_INSIDE = 0.9
"""The share of a shape that puts it inside another, as hands draw them."""


class Outline(NamedTuple):
    label: int
    points: np.ndarray
    """(corners, 2) of x and y. Pixel (0, 0) spans from 0 to 1 in each."""

    @property
    def area(self) -> float:
        x, y = self.points.T
        return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


class Stencil(NamedTuple):
    label: int
    area: int
    mask: Callable[[], np.ndarray]
    """Makes it, as bool."""
    corner: tuple[int, int] = (0, 0)
    """The row and column at which it starts."""


Shape = Outline | Stencil


def check_counts(shapes: list[Any], source: Path | str) -> list[Any]:
    corners = sum(len(getattr(x, "points", ())) for x in shapes)
    for n, what, most in ((len(shapes), "shapes", MAX_SHAPES), (corners, "corners", MAX_CORNERS)):
        if n > most:
            raise FacadeError(f"{source}: has {n} {what}, but the limit is {most} a photo")
    return shapes


def drawn_size(photo: Path, labels: Path, stated: tuple[int, int] | None) -> tuple[int, int]:
    """The upright photo's height and width, by its header. Its labels must state no other."""
    size, orientation = read_header(photo)
    upright = size[::-1] if orientation in SIDEWAYS else size
    if stated == size != upright:
        # Tools that give this size draw on the upright photo, on the stored one, or on a stretch.
        raise FacadeError(
            f"{labels} gives {photo} its stored size of {stated[1]}x{stated[0]}, but its EXIF "
            "orientation turns it. If the shapes fit the upright photo, swap that width and "
            "height; if they fit the stored one, remove its orientation tag"
        )
    check_same_size(photo, upright, labels, stated or upright)
    return upright


def painted_example(
    photo: np.ndarray,
    shapes: Sequence[Shape],
    classes: Sequence[str],
    order: Callable[[list[Any]], list[Any]] | None = None,
) -> Example:
    """The shapes are painted `back_to_front`, or in another `order`; the unlabelled ones last."""
    drawn, ignored = ([x for x in shapes if (x.label == IGNORE) == last] for last in (False, True))
    drawn = order(drawn) if order else back_to_front(drawn, classes, photo.shape)
    labels = paint(drawn + ignored, photo.shape, list(map(class_key, classes)).index(BACKGROUND))
    return Example(photo, labels, occlusion_from_labels(labels, classes))


def rectangle(corner: np.ndarray, opposite: np.ndarray) -> np.ndarray:
    return np.array([corner, (opposite[0], corner[1]), opposite, (corner[0], opposite[1])])


def paint(shapes: Iterable[Shape], size: Sequence[int], background: int) -> np.ndarray:
    """Labels of that height and width, with each shape painted over those before it."""
    labels = np.full(size[:2], background, np.uint8)
    for shape in shapes:
        box, inside = _cover(labels, shape)
        box[inside] = shape.label
    return labels


def _cover(labels: np.ndarray, shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """A view of the labels around the shape, and which of its pixels are inside."""
    if isinstance(shape, Outline):
        return _fill(labels, shape)
    top, left = shape.corner
    mask = shape.mask()[max(0, -top) :, max(0, -left) :]
    box = labels[max(0, top) :, max(0, left) :][: mask.shape[0], : mask.shape[1]]
    return box, mask[: box.shape[0], : box.shape[1]]


def _fill(labels: np.ndarray, outline: Outline) -> tuple[np.ndarray, np.ndarray]:
    """Takes the pixels whose centres are inside.

    OpenCV and Pillow also set the pixels that an edge touches, which makes a window of 20 px a
    tenth too large and turns an outline with no area into a line.
    """
    size = labels.shape[::-1]
    left, top = np.clip(np.floor(outline.points.min(axis=0)), 0, size).astype(int)
    right, bottom = np.clip(np.ceil(outline.points.max(axis=0)), 0, size).astype(int)
    box = labels[top:bottom, left:right]
    x, y = (outline.points - (left + 0.5, top + 0.5)).T
    next_x, next_y = np.roll(x, -1), np.roll(y, -1)

    heights = np.arange(box.shape[0])[:, None]
    switches = np.zeros((box.shape[0], box.shape[1] + 1), bool)
    for first in range(0, len(x), _EDGES_AT_ONCE):
        some = slice(first, first + _EDGES_AT_ONCE)
        rows, edges = np.nonzero((y[some] <= heights) != (next_y[some] <= heights))
        x0, y0, x1, y1 = (own[first + edges] for own in (x, y, next_x, next_y))
        columns = np.clip(np.ceil(x0 + (rows - y0) * (x1 - x0) / (y1 - y0)), 0, box.shape[1])
        np.logical_xor.at(switches, (rows, columns.astype(int)), True)
    return box, np.logical_xor.accumulate(switches, axis=1)[:, :-1]


def depth_layer(name: str) -> int:
    """How far forward a class stands: 0 the facade, 1 its balconies, 2 what is in the street."""
    role = role_of(name)
    return 2 if role in OCCLUDERS | STREET_FURNITURE else int(role in ("balcony", "railing"))


def back_to_front(
    shapes: Sequence[Shape], classes: Sequence[str], size: Sequence[int]
) -> list[Shape]:
    """By layer, then large before small, so that a window survives inside its wall.

    A balcony covers the foot of a window. One that is drawn around the window is a loggia.
    """
    layers, is_open = list(map(depth_layer, classes)), list(map(may_be_loggia, classes))
    balconies = [shape for shape in shapes if is_open[shape.label]]
    largest = max((shape.area for shape in balconies), default=0)
    covered = paint(balconies, size if balconies else (0, 0), IGNORE)

    def place(shape: Shape) -> tuple[int, float, int]:
        layer, area = layers[shape.label], shape.area
        if layer == 0 and area < largest:
            box, inside = _cover(covered, shape)
            layer = int(np.count_nonzero(box[inside] != IGNORE) > _INSIDE * inside.sum())
        return layer, -area, shape.label

    return sorted(shapes, key=place)


def with_background(names: Sequence[str]) -> tuple[str, ...]:
    """What lies outside every polygon needs a class, or a model would never learn "no window"."""
    return tuple(names) if BACKGROUND in map(class_key, names) else (*names, BACKGROUND)


def occlusion_from_labels(labels: np.ndarray, classes: Sequence[str]) -> np.ndarray | None:
    """HIDDEN at trees, cars and people; None if the classes include none of them."""
    roles = list(map(role_of, classes))
    if OCCLUDERS.isdisjoint(roles):
        return None
    # Where trees have no label, any other pixel may show one.
    others = VISIBLE if "plant" in roles else IGNORE
    states = dict.fromkeys(OCCLUDERS, HIDDEN) | dict.fromkeys(STREET_FURNITURE, IGNORE)
    return label_table([states.get(role, others) for role in roles]).take(labels)


def with_occlusion(dataset: Dataset) -> Dataset:
    """The dataset, with the occlusion masks that its labels imply."""

    def read_example(stem: str) -> Example:
        photo, labels, _ = dataset.read_example(stem)
        return Example(photo, labels, occlusion_from_labels(labels, dataset.classes))

    return dataclasses.replace(dataset, read_example=read_example)
