"""A photo in memory, with all that its file says about it."""

import dataclasses
import os
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from facade_jax.errors import FacadeError
from facade_jax.imaging.image_files import decoded, open_image, pixels_of
from facade_jax.imaging.masks.detection import shows_mask
from facade_jax.imaging.metadata import Metadata, kept_metadata, metadata_of


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Photo:
    pixels: np.ndarray
    """uint8 (height, width, 3): RGB, and upright."""
    path: Path | None = None
    metadata: Metadata = dataclasses.field(default_factory=Metadata)
    kept: dict[str, Any] = dataclasses.field(default_factory=dict)
    """Pillow's options that give a saved copy the same lens, place and colours."""

    @property
    def name(self) -> str:
        return self.path.name if self.path else "photo"

    @property
    def stem(self) -> str:
        return Path(self.name).stem

    def __str__(self) -> str:
        return str(self.path or "the photo")

    def __repr__(self) -> str:
        return "Photo({!r}, {}x{})".format(self.name, *self.pixels.shape[1::-1])


type PhotoLike = Photo | np.ndarray | Image.Image | Path | str


class IsMaskError(FacadeError):
    """A picture of flat colours, where a photo was expected."""


def header_of(source: PhotoLike) -> tuple[tuple[int, int], Metadata]:
    """The upright photo's height and width, and its metadata. A file is not decoded."""
    if not isinstance(source, str | os.PathLike):
        photo = open_photo(source)
        return (photo.pixels.shape[0], photo.pixels.shape[1]), photo.metadata
    with open_image(Path(source).expanduser()) as image:
        lies_on_side = image.getexif().get(Base.Orientation) in (5, 6, 7, 8)
        return image.size if lies_on_side else image.size[::-1], metadata_of(image)


def open_photo(source: PhotoLike, refuse_mask: bool = False) -> Photo:
    """From a path, a PIL image, or a uint8 array that is grey, RGB or RGBA."""
    if isinstance(source, Photo):
        return source
    if isinstance(source, Image.Image):
        if refuse_mask and source.format and shows_mask(source, pixels_of(source)):
            raise IsMaskError("the PIL image is a mask, not a photo")
        return Photo(pixels_of(source), None, metadata_of(source))
    if not isinstance(source, str | os.PathLike):
        return Photo(pixels_of(source))
    with open_image(path := Path(source).expanduser()) as image:
        # Before it is decoded, since turning it upright changes its size.
        metadata, kept = metadata_of(image), kept_metadata(image)
        pixels = decoded(image, path)
        if refuse_mask and shows_mask(image, pixels):
            raise IsMaskError(f"{path}: is a mask, not a photo")
    return Photo(pixels, path, metadata, kept)
