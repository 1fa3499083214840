"""Finding image files, decoding each to upright 8-bit RGB, and writing one."""

import io
import os
import re
import zlib
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from facade_jax.errors import FacadeError
from facade_jax.files import check_size, write_bytes

MAX_MEGAPIXELS, MAX_MEGABYTES = 120, 1000
_STRIP_PIXELS = 1 << 18
_JPEG_END = b"\xff\xd9"
_JPEG_FILLER = b"".join(bytes([*range(0x99, 0x100), restart]) for restart in range(0xD0, 0xD8))
"""Bits to decode, whichever restart marker is due."""

PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
)


@contextmanager
def open_image(path: Path, data: bytes | None = None) -> Iterator[ImageFile.ImageFile]:
    """Opens an image's header. A fault there, or in decoding it within the block, is named.

    With `data`, those bytes are the image and `path` only names it.
    """
    too_large = f"{path}: larger than the limit of {MAX_MEGAPIXELS} megapixels"
    try:
        if data is None:
            check_size(path, MAX_MEGABYTES)
        with path.open("rb") if data is None else io.BytesIO(data) as file:
            start = file.read(8)
            if not start:
                raise FacadeError(f"{path}: the file is empty")
            if start[4:] == b"ftyp":  # HEIC, which phones also hand over as .jpg
                import pillow_heif

                pillow_heif.register_heif_opener()
            with Image.open(file) as image:
                if image.width * image.height > MAX_MEGAPIXELS * 10**6:
                    raise FacadeError(f"{too_large} ({image.width}x{image.height})")
                yield image
    except Image.DecompressionBombError as error:
        raise FacadeError(too_large) from error
    except UnidentifiedImageError as error:
        raise FacadeError(f"{path}: not an image, or a damaged one") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        detail = " ".join(str(error).split())
        reason = getattr(error, "strerror", None) or f"damaged or cut short ({detail})"
        raise FacadeError(f"{path}: {reason}") from error


def read_photo(path: Path | str, data: bytes | None = None) -> np.ndarray:
    """The photo at `path` as uint8 (height, width, 3) RGB, turned as its EXIF says."""
    with open_image(Path(path), data) as image:
        return decoded(image, Path(path), data)


def decoded(image: ImageFile.ImageFile, path: Path, data: bytes | None = None) -> np.ndarray:
    is_deep_colour = re.search("RGB[AX]?;16[BLN]", str(image.tile))
    try:
        image.load()
    except OSError:
        data = data or path.read_bytes()
        if image.format != "JPEG" or data.endswith(_JPEG_END):
            raise
        # Only its end marker is missing if no pixel depends on what comes before that.
        other = zlib.crc32(read_photo(path, data + _JPEG_FILLER + _JPEG_END).data)
        if zlib.crc32((photo := read_photo(path, data + _JPEG_END)).data) != other:
            raise
        return photo
    ImageOps.exif_transpose(image, in_place=True)
    photo = _to_rgb(image, str(path))
    if is_deep_colour and photo.max() < 64:  # Pillow keeps only the high byte of colours.
        stored = np.frombuffer(data or path.read_bytes(), np.uint8)
        pixels = cv2.imdecode(stored, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH)
        if pixels is None:
            raise FacadeError(f"{path}: uses few of its 16 bits; save it with 8")
        return _from_16_bits(pixels)
    return photo


def encoded(image: Image.Image, suffix: str, **options: Any) -> bytes:
    image.save(file := io.BytesIO(), Image.registered_extensions()[suffix.lower()], **options)
    return file.getvalue()


def write_image(path: Path, image: Image.Image, **options: Any) -> None:
    """Encodes it first, so that even the hidden draft is unfinished for only an instant."""
    write_bytes(path, encoded(image, path.suffix, **options))


def pixels_of(photo: np.ndarray | Image.Image) -> np.ndarray:
    """A PIL image or a uint8 grey, RGB or RGBA array as uint8 (height, width, 3) RGB."""
    if isinstance(photo, Image.Image):
        return _to_rgb(ImageOps.exif_transpose(photo), "the PIL image")
    if not hasattr(photo, "__array__"):
        raise FacadeError(f"a photo is a path, a PIL image or an array, not {type(photo).__name__}")

    array = np.asarray(photo)
    if array.dtype != np.uint8:
        raise FacadeError(f"a photo array must be uint8, from 0 to 255; this one is {array.dtype}")
    pixels = array[..., None] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or pixels.size == 0:
        raise FacadeError(
            "a photo array must be (height, width), or (height, width, channels) with 1, 3 or 4 "
            f"channels last; this one is {array.shape}"
        )
    if pixels.shape[2] == 1:
        return pixels.repeat(3, axis=2)
    return np.ascontiguousarray(pixels[..., :3])


def _to_rgb(image: Image.Image, source: str) -> np.ndarray:
    if image.mode in ("I", "F"):
        raise FacadeError(f"{source}: 32-bit pixels have no known range; save it with 8 or 16 bits")
    if image.mode.startswith("I;16"):  # Pillow's own conversion clips instead of scaling.
        return _from_16_bits(np.asarray(image))[..., None].repeat(3, axis=2)
    # By strips, because Pillow's way to an array holds two more copies of what it converts.
    photo = np.empty((image.height, image.width, 3), np.uint8)
    rows = max(1, _STRIP_PIXELS // max(1, image.width))
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        if strip.mode == "P":  # Pillow warns when a palette with transparency goes straight to RGB.
            strip = strip.convert("RGBA")
        photo[top : top + rows] = np.asarray(strip if strip.mode == "RGB" else strip.convert("RGB"))
    return photo


def _from_16_bits(pixels: np.ndarray) -> np.ndarray:
    """Cameras also store values of 10, 12 or 14 bits in 16, unscaled."""
    bits = max(8, (int(pixels.max()).bit_length() + 1) // 2 * 2)
    return (pixels >> (bits - 8)).astype(np.uint8)


def is_clutter(name: str) -> bool:
    """Whether a file or folder is one that an operating system or a file server left behind."""
    return name.startswith(".") or name in ("__MACOSX", "@eaDir")


def images_under(folder: Path, suffixes: Container[str] = PHOTO_SUFFIXES) -> Iterator[Path]:
    """The images at any depth, or files of other `suffixes`. Linked folders are followed once."""
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real_parent = Path(parent).resolve()
        if real_parent in visited:
            folders.clear()
            continue
        visited.add(real_parent)
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        for path in (Path(parent, name) for name in sorted(files) if not is_clutter(name)):
            if path.suffix.lower() in suffixes:
                yield path


def find_photos(inputs: Sequence[Path]) -> list[Path]:
    """The given files, and the photos within the given folders, sorted and each once."""
    found: dict[Path, Path] = {}
    for given in map(Path, inputs):
        if not given.exists():
            raise FacadeError(f"{given}: no such file or folder")
        for path in images_under(given) if given.is_dir() else [given]:
            if not is_clutter(path.name):
                found.setdefault(path.resolve(), path)

    if not found:
        raise FacadeError(
            f"no photos in {', '.join(map(str, inputs)) or 'the empty list of inputs'}"
        )
    return sorted(found.values())
