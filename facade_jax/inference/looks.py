"""The network's first look at a photo, and a closer one if the windows are too small for it."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from facade_jax.imaging.scaling import resize, scaled_size, stretched_size, working_size
from facade_jax.inference.zoom import BEYOND_PHOTO, LEAST, median_side, zoom_for
from facade_jax.vocabulary import IN_WALL, WINDOWS, classes_among
from facade_jax.weights.saved_model import SavedModel

type Look = Callable[[np.ndarray, tuple[int, int]], np.ndarray]
"""From a photo and the size to see it at, to float32 (channels, *size)."""

FIRST_LOOK = 0.35
"""The first look saw more of the facade at once, so it keeps this say."""
MARGIN = 0.04
"""Round the building, as a share of the photo."""
LEAST_BUILDING = 0.01
"""As a share of the photo."""


def by_height(look: Look, photo: np.ndarray, saved: SavedModel) -> np.ndarray:
    """At a height that the model was trained on, and then all of it again if that is too small."""
    size = working_size(photo.shape, saved.heights)
    planes, windows = look(photo, size), classes_among(WINDOWS, saved.classes)
    if not (saved.opening_size and windows):
        return planes
    zoom = zoom_for(planes[windows[0]], len(photo), saved.opening_size)
    return _joined(look(photo, scaled_size(size, zoom)), planes) if zoom > 1 else planes


def whole(look: Look, photo: np.ndarray, saved: SavedModel) -> np.ndarray:
    """The photo in one tile. If its windows are too small there, its buildings in one or four."""
    planes = look(photo, stretched_size(photo.shape, saved.tile))
    windows = classes_among(WINDOWS, saved.classes)
    if not (saved.opening_size and windows):
        return planes
    # Finding none may mean that they are too small to see.
    if LEAST * (median_side(planes[windows[0]]) or 0) > saved.opening_size:
        return planes
    if (box := _building_box(planes, saved.classes)) is None:
        return planes

    cutting, seen = photo[_part(box, photo.shape)], np.diff(box).prod() * planes[0].size
    sizes = (stretched_size(cutting.shape, saved.tile, across) for across in (1, 2))
    size = next((x for x in sizes if math.prod(x) >= LEAST**2 * seen), None)
    if size is None or math.prod(size) > BEYOND_PHOTO**2 * math.prod(cutting.shape[:2]):
        return planes
    # Twice as fine is enough to keep what was found, and bounds the memory for a far building.
    rows, columns = np.minimum(size / np.diff(box)[:, 0], 2 * np.array(planes.shape[1:])).tolist()
    finer = round(rows), round(columns)
    planes, closer = np.stack([resize(x, finer) for x in planes]), look(cutting, size)
    part = planes[:, *_part(box, finer)]
    part[:] = _joined(np.stack([resize(x, part[0].shape) for x in closer]), part)
    return planes


def _building_box(planes: np.ndarray, classes: tuple[str, ...]) -> np.ndarray | None:
    """(2, 2): where its rows start and stop, and its columns, as shares of the photo."""
    is_building = planes[classes_among(IN_WALL, classes), ::4, ::4].sum(axis=0) > 0.5
    mask = cv2.morphologyEx(is_building.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
    if mask.mean() < LEAST_BUILDING:
        return None
    left, top, width, height = cv2.boundingRect(mask)
    box = np.array([[top, top + height], [left, left + width]]) / np.array(mask.shape)[:, None]
    return (box + np.array([-MARGIN, MARGIN])).clip(0, 1)


def _part(box: np.ndarray, shape: tuple[int, ...]) -> tuple[slice, ...]:
    ends = np.rint(box * np.array(shape[:2])[:, None]).astype(int)
    return tuple(slice(start, stop) for start, stop in ends)


def _joined(closer: np.ndarray, first: np.ndarray) -> np.ndarray:
    for own, farther in zip(closer, first, strict=True):
        own += FIRST_LOOK * (resize(farther, own.shape) - own)
    return closer
