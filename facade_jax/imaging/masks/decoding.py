"""What a mask's file holds, before anyone says what it means."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ImageOps

from facade_jax.errors import FacadeError
from facade_jax.imaging.image_files import open_image

WHITE = 255
_JPEG_TINT = 16


class Mask(NamedTuple):
    source: Path | str
    pixels: np.ndarray
    """Greys or palette indices (height, width), or RGB (height, width, 3)."""
    palette: np.ndarray | None = None
    clear: np.ndarray | None = None
    """Where it is transparent, if anywhere."""
    is_lossy: bool = False

    def shown(self) -> np.ndarray:
        """The picture: greys if it has no colour, or else RGB. It is black where it is clear."""
        pixels = self.pixels
        if self.palette is not None:
            pixels = self.palette.take(pixels, axis=0, mode="clip")
        if self.clear is not None:
            pixels = pixels.copy()
            pixels[self.clear] = 0
        if pixels.ndim == 2:
            return pixels
        red, green, blue = cv2.split(pixels)
        tint = max(cv2.norm(green, other, cv2.NORM_INF) for other in (red, blue))
        return green if tint <= _JPEG_TINT * self.is_lossy else pixels


def decode_mask(path: Path, data: bytes | None = None) -> Mask:
    with open_image(path, data) as image:
        is_lossy, palette, clear = image.format == "JPEG", None, None
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode == "F":
            raise FacadeError(f"{path}: holds floating-point values, not class ids")
        if image.mode.startswith("I"):
            return Mask(path, narrowed(np.asarray(image)))
        if image.has_transparency_data:
            alpha = np.asarray(image.convert("RGBA").getchannel("A"))
            clear = alpha <= alpha.max() // 2
            clear = clear if clear.any() else None
        if image.mode == "P":
            palette = np.array(image.getpalette() or (0, 0, 0), np.uint8).reshape(-1, 3)
        mode = {"1": "L", "L": "L", "LA": "L", "P": "P"}.get(image.mode, "RGB")
        pixels = np.asarray(image if image.mode == mode else image.convert(mode))
        return Mask(path, pixels, palette, clear, is_lossy)


def narrowed(values: np.ndarray) -> np.ndarray:
    """16-bit ids or greys as 8-bit ones. Ids that do not fit stay, to be named in an error."""
    if values.max() == 65535 and ((values > 32767) & (values < 65535)).any():
        return (values >> 8).astype(np.uint8)
    values = np.where(values == 65535, WHITE, values)
    return values.astype(np.uint8) if values.min() >= 0 and values.max() <= WHITE else values


def sample_of(paths: Sequence[Path]) -> Iterator[Mask]:
    """All masks of a small folder, or as many from all over a large one as are quick to decode.

    A damaged one is left out here, and named when it is read.
    """
    spread = np.argsort(np.arange(len(paths)) * 0.6180339887 % 1)
    pixels = 0
    for count, index in enumerate(spread[:200].tolist()):
        if count >= 8 and pixels > 30e6:
            break
        with suppress(FacadeError):
            mask = decode_mask(paths[index])
            pixels += mask.pixels.shape[0] * mask.pixels.shape[1]
            yield mask


def values_in(greys: np.ndarray) -> list[int]:
    if greys.dtype != np.uint8:
        return np.unique(greys).tolist()
    return np.flatnonzero(cv2.calcHist([greys], [0], None, [256], [0, 256])).tolist()
