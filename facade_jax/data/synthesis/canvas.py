"""A front elevation and its labels, painted together in metres with y up from the pavement."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

CLASSES = ("wall", "window", "door", "balcony", "shop", "roof", "sky", "other")

Rgb = Sequence[float]


def scaled(colour: Rgb, factor: float) -> Rgb:
    return colour[0] * factor, colour[1] * factor, colour[2] * factor


class Rect(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def grown(self, x: float, y: float) -> "Rect":
        return Rect(self.left - x, self.bottom - y, self.right + x, self.top + y)

    def between(self, bottom: float, top: float) -> "Rect":
        return Rect(self.left, bottom, self.right, top)

    def columns(self, count: int) -> list["Rect"]:
        step = self.width / count
        lefts = (self.left + index * step for index in range(count))
        return [Rect(left, self.bottom, left + step, self.top) for left in lefts]


class Canvas:
    def __init__(self, extent: Rect, size: tuple[int, int]) -> None:
        self.extent = extent
        self.photo = np.zeros((*size, 3), np.uint8)
        self.labels = np.full(size, CLASSES.index("sky"), np.uint8)
        self._x_scale = size[1] / extent.width
        self._y_scale = size[0] / extent.height

    def fill(self, box: Rect, colour: Rgb, label: str | None = None) -> None:
        left, top, right, bottom = self._pixels(box)
        cv2.rectangle(self.photo, (left, top), (right - 1, bottom - 1), colour, cv2.FILLED)
        if label:
            self.label(box, label)

    def label(self, box: Rect, label: str) -> None:
        self.labels[self._slices(box)] = CLASSES.index(label)

    def shade(self, box: Rect, factor: float) -> None:
        region = self.photo[self._slices(box)]
        if region.size:
            cv2.convertScaleAbs(region, region, factor)

    def stretch(self, box: Rect, colours: np.ndarray, smooth: bool = True) -> None:
        """Covers the box with a small grid of colours: a gradient, a reflection or a mosaic."""
        region = self.photo[self._slices(box)]
        if region.size:
            grid = colours.clip(0, 255).astype(np.uint8)
            method = cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST
            cv2.resize(grid, region.shape[1::-1], region, interpolation=method)

    def lines(self, points: np.ndarray, colour: Rgb, width: float) -> None:
        """Draws polylines, given as (lines, points, xy)."""
        origin = self.extent.left, self.extent.top
        pixels = ((points - origin) * (self._x_scale, -self._y_scale)).astype(np.int32)
        thickness = max(1, round(width * min(self._x_scale, self._y_scale)))
        cv2.polylines(self.photo, list(pixels), False, colour, thickness)

    def bars(self, box: Rect, spacing: float, colour: Rgb, width: float) -> None:
        """Draws evenly spaced vertical lines, the box's two sides included."""
        count = max(1, round(box.width / spacing))
        points = np.empty((count + 1, 2, 2))
        points[..., 0] = box.left + np.arange(count + 1)[:, None] * (box.width / count)
        points[..., 1] = box.bottom, box.top
        self.lines(points, colour, width)

    def courses(self, box: Rect, spacing: float, factor: float, width: float) -> None:
        """Shades evenly spaced horizontal joints."""
        for index in range(1, round(box.height / spacing)):
            level = box.bottom + index * spacing
            self.shade(box.between(level, level + width), factor)

    def write(self, box: Rect, text: str, colour: Rgb) -> None:
        """Fills the box with one line of text."""
        region = self.photo[self._slices(box)]
        if region.size:
            (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_DUPLEX, 1, 2)
            letters = np.zeros((height + 4, width), np.uint8)
            cv2.putText(letters, text, (0, height + 1), cv2.FONT_HERSHEY_DUPLEX, 1, (255,), 2)
            ink = cv2.resize(letters, region.shape[1::-1], interpolation=cv2.INTER_AREA) / 255
            region[:] = region + ink[..., None] * (np.array(colour) - region)

    def _pixels(self, box: Rect) -> tuple[int, int, int, int]:
        """Left, top, right and bottom, at least a pixel apart so that thin details survive."""
        left = round((box.left - self.extent.left) * self._x_scale)
        right = round((box.right - self.extent.left) * self._x_scale)
        top = round((self.extent.top - box.top) * self._y_scale)
        bottom = round((self.extent.top - box.bottom) * self._y_scale)
        return left, top, right if right > left else left + 1, bottom if bottom > top else top + 1

    def _slices(self, box: Rect) -> tuple[slice, slice]:
        left, top, right, bottom = self._pixels(box)
        return slice(max(top, 0), max(bottom, 0)), slice(max(left, 0), max(right, 0))
