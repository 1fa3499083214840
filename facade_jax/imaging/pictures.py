"""Pictures for people to look at: overlays, and labelled panels side by side."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from facade_jax.imaging.classes import Colour, colour_table, palette
from facade_jax.imaging.image_files import write_image
from facade_jax.imaging.masks.decoding import values_in
from facade_jax.imaging.scaling import halved, resize, resize_mask, size_within

LONGEST_SIDE = 2048
"""Larger photos are shown smaller; their masks are not."""
THUMBNAIL = 180
_FONT_SIZE, _LINE, _GAP = 14, 24, 6
_MAX_KEY_SHARE = 0.08


def write_picture(path: Path, picture: np.ndarray) -> None:
    write_image(path, Image.fromarray(picture), quality=90, subsampling=0)


def as_jpeg(picture: np.ndarray) -> bytes:
    """For a notebook to show."""
    return cv2.imencode(".jpg", picture[..., ::-1])[1].tobytes()


def draw_outlines(
    picture: np.ndarray, polygons: Iterable[np.ndarray], colour: Colour, width: int
) -> np.ndarray:
    """In place, to a sixteenth of a pixel. (0, 0) is the picture's top left corner."""
    points = [((polygon - 0.5) * 16).round().astype(np.int32) for polygon in polygons]
    return cv2.polylines(picture, points, True, colour, width, cv2.LINE_AA, shift=4)


def outlined(picture: np.ndarray, polygons: Sequence[np.ndarray]) -> np.ndarray:
    """Draws them in white, each with its number. The polygons' x and y run from 0 to 1."""
    points = [polygon * picture.shape[1::-1] for polygon in polygons]
    width = max(2, max(picture.shape) // 300)
    image = Image.fromarray(draw_outlines(picture, points, (255, 255, 255), width))
    font = ImageFont.load_default(16 * width)
    for number, corners in enumerate(points, start=1):
        middle = tuple(corners.mean(axis=0))
        ImageDraw.Draw(image).text(
            middle, str(number), "white", font, "mm", stroke_width=width, stroke_fill="black"
        )
    return np.asarray(image)


def coloured(labels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Each class in its colour, and anything else in black."""
    rows = labels.astype(np.uint8, copy=False).reshape(-1, labels.shape[-1])
    return cv2.applyColorMap(rows, colour_table(classes)[:, None]).reshape(*labels.shape, 3)


def overlay(photo: np.ndarray, labels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """The classes' colours over the photo, with a key in a corner unless it would hide much."""
    size = size_within(photo.shape, LONGEST_SIDE)
    labels = resize_mask(labels, size)
    # Below a ratio of two, plain interpolation is smooth enough for the eye.
    picture = cv2.resize(halved(photo, size), size[::-1])
    cv2.addWeighted(picture, 0.6, coloured(labels, classes), 0.4, 0, picture)
    colours = palette(classes).tolist()
    present = [(classes[at], tuple(colours[at])) for at in values_in(labels) if at < len(classes)]
    key = _key(tuple(present), font_size=max(10, min(size) // 60))
    height, width = key.shape[:2]
    fits = height <= size[0] and width <= size[1]
    if present and fits and key.size <= _MAX_KEY_SHARE * picture.size:
        picture[:height, :width] = key
    return picture


@functools.lru_cache(64)
def _key(colours: tuple[tuple[str, tuple[int, ...]], ...], font_size: int) -> np.ndarray:
    """A column of names, each after a square of its colour."""
    font, gap = ImageFont.load_default(font_size), font_size // 3
    line = font_size + gap
    longest = max((int(font.getlength(name)) for name, _ in colours), default=0)
    key = Image.new("RGB", (line + longest + 2 * gap, line * len(colours) + gap), "white")
    draw = ImageDraw.Draw(key)
    for row, (name, colour) in enumerate(colours):
        top = gap + row * line
        draw.rectangle((gap, top, line - 1, top + font_size - 1), colour, "black")
        draw.text((line + gap, top + font_size // 2), name, "black", font, anchor="lm")
    return np.asarray(key)


def thumbnail(photo: np.ndarray, labels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """The photo, and beside it the classes' colours over it, on a white ground of one size."""
    height, width = size = size_within(photo.shape, THUMBNAIL, most=THUMBNAIL)
    panels = [resize(photo, size)]
    if classes:
        colours = coloured(resize_mask(labels, size), classes)
        panels.append(cv2.addWeighted(panels[0], 0.35, colours, 0.65, 0))
    margins = (0, THUMBNAIL - height), (0, len(panels) * (THUMBNAIL - width)), (0, 0)
    return np.pad(np.hstack(panels), margins, constant_values=255)


def contact_sheet(thumbnails: Mapping[str, np.ndarray], classes: Sequence[str]) -> np.ndarray:
    return side_by_side(thumbnails, classes, columns=5, cut_titles=True)


def side_by_side(
    panels: Mapping[str, np.ndarray],
    classes: Sequence[str] = (),
    columns: int = 0,
    cut_titles: bool = False,
) -> np.ndarray:
    """RGB panels of one size under their titles, above a key to the classes' colours.

    They stand in one row, or in rows of `columns`.
    """
    font = ImageFont.load_default(_FONT_SIZE)
    height, width = size = size_within(next(iter(panels.values())).shape, LONGEST_SIDE)
    titles = [x[-width // 9 :] if cut_titles else x for x in panels]
    pitch = max(width, *(int(font.getlength(title)) for title in titles)) + _GAP
    columns, row_pitch = min(columns or len(panels), len(panels)), _LINE + height + _GAP
    sheet_width = pitch * columns + _GAP

    places, x, y = [], _GAP, row_pitch * -(-len(panels) // columns)
    for name in classes:
        length = _LINE + _GAP + int(font.getlength(name))
        if x > _GAP and x + length > sheet_width:
            x, y = _GAP, y + _LINE
        places.append((x, y))
        x += length

    sheet = Image.new("RGB", (sheet_width, y + _LINE * bool(classes)), "white")
    draw = ImageDraw.Draw(sheet)
    for index, (title, panel) in enumerate(zip(titles, panels.values(), strict=True)):
        left, top = _GAP + index % columns * pitch, index // columns * row_pitch
        draw.text((left, top + 4), title, "black", font)
        sheet.paste(Image.fromarray(resize(panel, size)), (left, top + _LINE))
    for name, colour, (x, y) in zip(classes, palette(classes).tolist(), places, strict=True):
        draw.rectangle((x, y + 2, x + _FONT_SIZE, y + 2 + _FONT_SIZE), tuple(colour), "black")
        draw.text((x + _FONT_SIZE + 4, y), name, "black", font)
    return np.asarray(sheet)
