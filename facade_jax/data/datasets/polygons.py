"""Painting annotators' outlines into labels, and the occlusion that those labels imply."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.example import HIDDEN, IGNORE, VISIBLE, Example
from facade_jax.errors import FacadeError
from facade_jax.vocabulary import OCCLUDERS, STREET_FURNITURE, class_key, role_of

BACKGROUND = "background"
MAX_SHAPES, MAX_CORNERS = 10_000, 200_000
_EDGES_AT_ONCE = 256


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
    """Makes it, as bool of the photo's size."""


Shape = Outline | Stencil


def check_counts(shapes: list[Any], source: Path | str) -> list[Any]:
    if len(shapes) > MAX_SHAPES:
        raise FacadeError(
            f"{source}: has {len(shapes)} shapes, but the limit is {MAX_SHAPES} a photo"
        )
    if (corners := sum(len(getattr(x, "points", ())) for x in shapes)) > MAX_CORNERS:
        raise FacadeError(
            f"{source}: has {corners} corners, but the limit is {MAX_CORNERS} a photo"
        )
    return shapes


def painted_example(
    photo: np.ndarray,
    shapes: Sequence[Shape],
    classes: Sequence[str],
    order: Callable[[list[Any]], list[Any]] | None = None,
) -> Example:
    """The shapes are painted `back_to_front`, or in another `order`; the unlabelled ones last."""
    drawn, ignored = ([x for x in shapes if (x.label == IGNORE) == last] for last in (False, True))
    drawn = order(drawn) if order else back_to_front(drawn, classes)
    labels = paint(drawn + ignored, photo.shape, background_index(classes))
    return Example(photo, labels, occlusion_from_labels(labels, classes))


def rectangle(corner: np.ndarray, opposite: np.ndarray) -> np.ndarray:
    return np.array([corner, (opposite[0], corner[1]), opposite, (corner[0], opposite[1])])


def paint(outlines: Iterable[Shape], shape: Sequence[int], background: int) -> np.ndarray:
    """Labels of `shape`, with each outline painted over those before it."""
    labels = np.full(shape[:2], background, np.uint8)
    for outline in outlines:
        if isinstance(outline, Stencil):
            labels[outline.mask()] = outline.label
        else:
            _fill(labels, outline)
    return labels


def _fill(labels: np.ndarray, outline: Outline) -> None:
    """Sets the pixels whose centres are inside.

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
    box[np.logical_xor.accumulate(switches, axis=1)[:, :-1]] = outline.label


def depth_layer(name: str) -> int:
    """How far forward a class stands: 0 the facade, 1 its balconies, 2 what is in the street."""
    role = role_of(name)
    return 2 if role in OCCLUDERS | STREET_FURNITURE else int(role in ("balcony", "railing"))


def back_to_front(outlines: Iterable[Shape], classes: Sequence[str]) -> list[Shape]:
    """By layer, then large before small, so that a window survives inside its wall."""
    layers = list(map(depth_layer, classes))
    return sorted(outlines, key=lambda shape: (layers[shape.label], -shape.area, shape.label))


def with_background(names: Sequence[str]) -> tuple[str, ...]:
    """What lies outside every polygon needs a class, or a model would never learn "no window"."""
    return tuple(names) if BACKGROUND in map(class_key, names) else (*names, BACKGROUND)


def background_index(classes: Sequence[str]) -> int:
    return list(map(class_key, classes)).index(BACKGROUND)


def occlusion_from_labels(labels: np.ndarray, classes: Sequence[str]) -> np.ndarray | None:
    """HIDDEN at trees, cars and people; None if the classes include none of them."""
    roles = list(map(role_of, classes))
    if OCCLUDERS.isdisjoint(roles):
        return None
    # Where trees have no label, any other pixel may show one.
    others = VISIBLE if "plant" in roles else IGNORE
    table = np.full(256, IGNORE, np.uint8)
    for index, role in enumerate(roles):
        if role not in STREET_FURNITURE:
            table[index] = HIDDEN if role in OCCLUDERS else others
    return table.take(labels)


def with_occlusion(dataset: Dataset) -> Dataset:
    """The dataset, with the occlusion masks that its labels imply."""

    def read_example(stem: str) -> Example:
        photo, labels, _ = dataset.read_example(stem)
        return Example(photo, labels, occlusion_from_labels(labels, dataset.classes))

    return dataclasses.replace(dataset, read_example=read_example)
