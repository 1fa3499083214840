"""Masks as image files: writing one, and reading one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from facade_jax.data.classes import ECP_COLOURS, IGNORE_COLOUR, colour_table, palette
from facade_jax.data.colour_masks import match_colours
from facade_jax.data.example import IGNORE
from facade_jax.data.photos import open_image, write_image
from facade_jax.data.results import stamped
from facade_jax.errors import FacadeError
from facade_jax.vocabulary import class_key


def write_mask(path: Path, labels: np.ndarray, classes: Sequence[str], stamp: str = "") -> None:
    """Writes a PNG whose pixels are class indices and whose palette shows their colours."""
    image = Image.fromarray(np.asarray(labels, np.uint8))
    image.putpalette(colour_table(classes).tobytes())
    write_image(Path(path), image, compress_level=1, pnginfo=stamped(stamp))


def write_hidden(path: Path, hidden: np.ndarray, stamp: str = "") -> None:
    """An occlusion mask: white where the facade is hidden."""
    write_image(
        path, Image.fromarray(hidden.view(np.uint8) * 255), compress_level=1, pnginfo=stamped(stamp)
    )


def read_hidden(path: Path, photo_shape: tuple[int, ...] | None = None) -> np.ndarray:
    """bool: where a mask is 1 or, if it holds no ids, nearer to white than to black.

    One that was drawn on a transparent layer may be in any colour, even black.
    """
    with open_image(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if photo_shape and image.size != photo_shape[1::-1]:
            sizes = "{}x{}, but its photo is {}x{}".format(*image.size, *photo_shape[1::-1])
            raise FacadeError(f"{path}: is {sizes}")
        ids = np.asarray(image)
        if ids.ndim == 2 and (ids == 1).any() and np.isin(ids, (0, 1, IGNORE)).all():
            return ids == 1
        if image.mode != "P" and ids.ndim == 2:
            return ids > 127
        pixels = np.asarray(image.convert("RGBA"))
    is_opaque = pixels[..., 3] > pixels[..., 3].max() // 2
    is_bright = is_opaque & (pixels[..., :3].max(axis=2) > 127)
    return is_bright if is_bright.any() or is_opaque.all() else is_opaque


def read_mask(
    path: Path, classes: Sequence[str], first_id: int = 0, colours: np.ndarray | None = None
) -> np.ndarray:
    """A mask as uint8 (height, width) indices into `classes`, or IGNORE.

    Palette and grey masks hold ids, the first class's being `first_id`. RGB masks hold the
    classes' `colours`, or else those of `palette(classes)`.
    """
    pixels, _ = decode_mask(Path(path))
    if pixels.ndim == 3:
        return labels_from_colours(pixels, classes, path, colours)
    return labels_from_ids(pixels, classes, path, first_id)


def labels_from_ids(
    ids: np.ndarray, classes: Sequence[str], source: Path | str, first_id: int = 0
) -> np.ndarray:
    """Checked uint8 labels. The id just below `first_id`, 255 and 65535 mean no label.

    Booleans stand for a black and white mask.
    """
    if ids.dtype == bool:
        if len(classes) != 2:
            raise FacadeError(
                f"{source}: a mask of only 0 and 255 shows two classes, not {len(classes)}"
            )
        return ids.astype(np.uint8)
    last_id = first_id + len(classes) - 1
    unlabelled = (ids == first_id - 1) | (ids == IGNORE) | (ids == 65535)
    unknown = ~unlabelled & ((ids < first_id) | (ids > last_id))
    if unknown.any():
        worst = ids[unknown].max()
        from_one = first_id == 0 and worst == last_id + 1
        raise FacadeError(
            f"{source}: {(ids == worst).sum()} pixels have id {worst}, but the {len(classes)} "
            f"classes have ids {first_id} to {last_id}"
            + ("; do its ids start at 1?" if from_one else "")
        )
    labels = (ids - first_id).astype(np.uint8)
    labels[unlabelled] = IGNORE
    return labels


def decode_mask(path: Path, data: bytes | None = None) -> tuple[np.ndarray, np.ndarray | None]:
    """Ids (height, width) or colours (height, width, 3), and the file's palette if it has one.

    A black and white mask comes back as booleans.
    """
    with open_image(path, data) as image:
        lossy = image.format == "JPEG"
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode == "P":
            return np.asarray(image), np.array(image.getpalette(), np.uint8).reshape(-1, 3)
        if image.mode == "F":
            raise FacadeError(f"{path}: holds floating-point values, not class ids")
        if image.mode == "LA":
            image = image.convert("L")
        pixels = np.asarray(image if len(image.getbands()) == 1 else image.convert("RGB"))

    if pixels.ndim == 3 and _is_ids_in_three_channels(pixels):
        pixels = pixels[..., 0]
    if pixels.ndim == 2 and lossy:
        raise FacadeError(f"{path}: class ids do not survive JPEG; save the mask as PNG")
    if pixels.ndim == 2 and pixels.max() == 255 and ((pixels == 0) | (pixels == 255)).all():
        pixels = pixels == 255
    return pixels, None


def _is_ids_in_three_channels(pixels: np.ndarray) -> bool:
    red, green, blue = np.moveaxis(pixels, 2, 0)
    if not (np.array_equal(red, green) and np.array_equal(red, blue)):
        return False
    # Black and mid-grey are colours of the palette.
    return not ((red == 0) | (red == ECP_COLOURS["chimney"][0])).all()


def labels_from_colours(
    pixels: np.ndarray, classes: Sequence[str], path: Path, own: np.ndarray | None = None
) -> np.ndarray:
    """Labels from an RGB mask. Black is the class "background" if there is one, or else IGNORE."""
    keys = [class_key(name) for name in classes]
    black = keys.index("background") if "background" in keys else IGNORE
    colours = np.vstack(
        [np.array(IGNORE_COLOUR, np.uint8), palette(classes) if own is None else own]
    )
    label_of_colour = np.array([black, *range(len(classes))], np.uint8)
    if not colours[1:].any(axis=1).all():
        # One of the user's own classes is black.
        colours, label_of_colour = colours[1:], label_of_colour[1:]
    return label_of_colour.take(match_colours(pixels, colours, str(path)))
