"""Masks as image files: writing one, and reading one whose form is known."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facade_jax.errors import FacadeError
from facade_jax.files import write_bytes
from facade_jax.imaging.classes import colour_table
from facade_jax.imaging.image_files import write_image
from facade_jax.imaging.masks.decoding import WHITE, Mask, decode_mask, sample_of, values_in
from facade_jax.imaging.masks.reader import MaskReader, labels_from_ids

_QUICK = {"compress_level": 1, "compress_type": zlib.Z_RLE}
"""Masks are runs of one value, for which this is as quick as any way, and four times smaller."""


def write_mask(path: Path, labels: np.ndarray, classes: Sequence[str]) -> None:
    """Writes a PNG whose pixels are class indices and whose palette shows their colours."""
    image = Image.fromarray(np.asarray(labels, np.uint8))
    image.putpalette(colour_table(classes).tobytes())
    write_image(Path(path), image, **_QUICK)


def write_hidden(path: Path, hidden: np.ndarray) -> None:
    """An occlusion mask: white where the facade is hidden."""
    # Pillow would try every filter on each row of greys, which takes three times as long.
    unfiltered = cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE
    write_bytes(path, cv2.imencode(".png", hidden.view(np.uint8) * 255, unfiltered)[1].tobytes())


def read_hidden(
    path: Path, photo_shape: tuple[int, ...] | None = None, among_ids: bool = False
) -> np.ndarray:
    """bool: where a mask has an id above 0 or, if it holds no ids, is nearer to white than black.

    One that was drawn on a transparent layer may be in any colour, even black. `among_ids` is what
    `hold_ids` says of its folder: 255 is then unknown, even in a mask that has no other id.
    """
    mask = decode_mask(path)
    if photo_shape:
        check_same_size("", photo_shape, path, mask.pixels.shape[:2])
    shown = mask.shown()
    if _holds_ids(mask) or (among_ids and shown.ndim == 2):
        return (shown > 0) & (shown != WHITE)
    is_bright = np.atleast_3d(shown).max(axis=2) > WHITE // 2
    if mask.clear is not None and not is_bright.any():
        return ~mask.clear
    if mask.palette is not None and shown.ndim == 3 and is_bright.min() == is_bright.max():
        return mask.pixels == 1 if np.ptp(mask.pixels) else is_bright  # Its colours do not tell.
    return is_bright


def hold_ids(occlusion_masks: Iterable[Path]) -> bool:
    return any(map(_holds_ids, sample_of(list(occlusion_masks))))


def _holds_ids(mask: Mask) -> bool:
    shown = mask.shown()
    values = values_in(shown) if shown.ndim == 2 and not mask.is_lossy else []
    return 1 in values and not any(WHITE // 2 < value < WHITE for value in values)


def read_mask(path: Path, classes: Sequence[str], first_id: int = 0) -> np.ndarray:
    """One mask on its own, as uint8 (height, width) indices into `classes`, or IGNORE."""
    mask = decode_mask(Path(path))
    if first_id and mask.pixels.ndim == 2:
        return labels_from_ids(mask.pixels, classes, path, first_id)
    return MaskReader(classes, [mask]).labels(mask)


def check_same_size(
    photo: Path | str, photo_shape: Sequence[int], labels: Path | str, labels_shape: Sequence[int]
) -> None:
    """`photo` names it, or is empty."""
    height, width = photo_shape[:2]
    if (height, width) != tuple(labels_shape):
        is_turned = (width, height) == tuple(labels_shape)
        raise FacadeError(
            f"{labels} is {labels_shape[1]}x{labels_shape[0]}, but its photo "
            + f"{photo} is {width}x{height}".lstrip()
            + "; labels must fit the photo once its EXIF orientation has turned it" * is_turned
        )
