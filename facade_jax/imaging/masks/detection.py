"""Telling a mask from a photo by its pixels, whoever made it."""

import operator
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from facade_jax.errors import FacadeError
from facade_jax.imaging.image_files import decoded, open_image
from facade_jax.imaging.masks.colours import pack
from facade_jax.imaging.masks.decoding import narrowed
from facade_jax.imaging.scaling import resize_mask

_SIDE = 256
_BACKDROP = (90, 160, 30, 255)
"""Shows what was drawn on a transparent layer, even in black or white."""


def looks_like_mask(path: Path) -> bool:
    """A damaged picture does not."""
    with suppress(FacadeError), open_image(path) as image:
        return shows_mask(image, decoded(image, path))
    return False


def shows_mask(image: Image.Image, rgb: np.ndarray) -> bool:
    """Whether it is made of regions of one colour each. A blank picture is not.

    `rgb` is the decoded image, which has lost any transparency and any small 16-bit ids.
    """
    if image.format != "PNG" and Base.Make in image.getexif():  # Spares most photos the rest.
        return False
    if is_jpeg := image.format == "JPEG":
        pixels = resize_mask(rgb, (min(_SIDE, image.height), min(_SIDE, image.width)))
    else:
        pixels = _sample(image)
    return bool(_share_in_runs(pixels) > 0.95 or _share_in_few_colours(pixels, is_jpeg) > 0.8)


def _sample(image: Image.Image) -> np.ndarray:
    size = min(_SIDE, image.width), min(_SIDE, image.height)
    image = image.resize(size, Image.Resampling.NEAREST)
    if image.mode.startswith("I"):
        values = narrowed(np.asarray(image))
        image = Image.fromarray(np.uint8(values >> max(0, int(values.max()).bit_length() - 8)))
    shown = Image.alpha_composite(Image.new("RGBA", size, _BACKDROP), image.convert("RGBA"))
    return np.asarray(shown.convert("RGB"))


def _share_in_runs(pixels: np.ndarray) -> float:
    """Of the pixels, those that equal a neighbour both across and down.

    The commonest colour does not count: photos too have blank skies and borders.
    """
    codes = pack(pixels)
    inner = codes[1:-1, 1:-1]
    across = (inner == codes[1:-1, :-2]) | (inner == codes[1:-1, 2:])
    down = (inner == codes[:-2, 1:-1]) | (inner == codes[2:, 1:-1])
    found, counts = np.unique(codes, return_counts=True)
    return _mean((across & down)[inner != found[counts.argmax()]])


def _share_in_few_colours(pixels: np.ndarray, is_jpeg: bool) -> float:
    """Of the pixels away from edges, those in a few distinct colours. It survives blur and JPEG."""
    contrast = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    contrast = _largest_channel(contrast)
    found, counts = np.unique(pack(pixels)[contrast == 0], return_counts=True)
    colours: list[list[int]] = []
    for colour in found[np.argsort(-counts)[:40], None].view(np.uint8)[:, :3].tolist():
        if all(max(map(abs, map(operator.sub, colour, other))) >= 24 for other in colours):
            colours.append(colour)
    if len(colours) < 2:
        return 0

    def is_near(colour: list[int], reach: int) -> np.ndarray:
        return cv2.inRange(pixels, np.subtract(colour, reach), np.add(colour, reach)) > 0

    is_listed = np.any([is_near(colour, 8 if is_jpeg else 2) for colour in colours], axis=0)
    return _mean(is_listed[(contrast < 48) & ~is_near(colours[0], 12)])


def _largest_channel(pixels: np.ndarray) -> np.ndarray:
    return np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])


def _mean(flags: np.ndarray) -> float:
    return np.count_nonzero(flags) / max(1, flags.size)
