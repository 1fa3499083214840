"""Masks as image files: writing one, reading one, and a folder of some model's predictions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from facade_jax.data.classes import (
    ECP_COLOURS,
    IGNORE_COLOUR,
    class_key,
    colour_table,
    match_classes,
    palette,
    read_classes,
)
from facade_jax.data.colour_masks import match_colours
from facade_jax.data.example import IGNORE
from facade_jax.data.photos import images_under, open_image, write_image
from facade_jax.errors import FacadeError

CLASSES_FILE = "classes.json"

NOT_MASKS = (
    *(".overlay.jpg", ".occlusion.png", ".stages.jpg", ".comparison.jpg"),
    *(".report-photo.jpg", ".report-view.jpg", ".layout.json", ".coco.json"),
    *(".painted.png", ".preview.png", ".texture.jpg"),
)
_STAMP = "facade-jax stamp"
_ADD_CLASSES_FILE = f"put a {CLASSES_FILE} that lists a name for each id from 0 beside it"


def write_mask(path: Path, labels: np.ndarray, classes: Sequence[str], stamp: str = "") -> None:
    """Writes a PNG whose pixels are class indices and whose palette shows their colours."""
    image = Image.fromarray(np.asarray(labels, np.uint8))
    image.putpalette(colour_table(classes).tobytes())
    write_image(Path(path), image, compress_level=1, pnginfo=stamped(stamp))


def stamped(stamp: str) -> PngInfo:
    notes = PngInfo()
    if stamp:
        notes.add_text(_STAMP, stamp)
    return notes


def stamp_of(mask: Path) -> str | None:
    try:
        with open_image(mask) as image:
            return image.info.get(_STAMP)
    except FacadeError:
        return None


def write_hidden(path: Path, hidden: np.ndarray) -> None:
    """An occlusion mask: white where the facade is hidden."""
    write_image(path, Image.fromarray(hidden.view(np.uint8) * 255), compress_level=1)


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
    is_opaque = pixels[..., 3] > 127
    is_bright = is_opaque & (pixels[..., :3].max(axis=2) > 127)
    return is_bright if is_bright.any() or is_opaque.all() else is_opaque


def read_mask(path: Path, classes: Sequence[str], first_id: int = 0) -> np.ndarray:
    """A mask as uint8 (height, width) indices into `classes`, or IGNORE.

    Palette and grey masks hold ids, the first class's being `first_id`. RGB masks hold the
    colours of `palette(classes)`.
    """
    pixels, _ = decode_mask(Path(path))
    if pixels.ndim == 3:
        return labels_from_colours(pixels, classes, path)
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


def labels_from_colours(pixels: np.ndarray, classes: Sequence[str], path: Path) -> np.ndarray:
    """Labels from an RGB mask. Black is the class "background" if there is one, or else IGNORE."""
    keys = [class_key(name) for name in classes]
    black = keys.index("background") if "background" in keys else IGNORE
    colours = np.vstack([palette(classes), np.array(IGNORE_COLOUR, np.uint8)])
    label_of_colour = np.array([*range(len(classes)), black], np.uint8)
    return label_of_colour.take(match_colours(pixels, colours, str(path)))


class MaskFolder:
    """Some model's masks, found by stem and read in the indices of `classes`.

    A classes.json in the folder names the masks' ids. Without one, RGB masks go by colour and
    ids follow the order of `classes`. A class that `classes` lacks is read as IGNORE, which a
    Confusion counts as wrong; `read_own` keeps it, as an index into `own_classes`.
    """

    def __init__(self, folder: Path, classes: Sequence[str]) -> None:
        self.folder = Path(folder)
        self.classes = tuple(classes)
        self._paths = _masks_by_stem(self.folder)
        self.stems = tuple(sorted(self._paths))
        self._is_named = (self.folder / CLASSES_FILE).exists()
        if self._is_named:
            self.own_classes = read_classes(self.folder / CLASSES_FILE)
        else:
            self.own_classes = self._classes_without_names()

    def path(self, stem: str) -> Path:
        if stem not in self._paths:
            raise FacadeError(f"{self.folder}: no mask for {stem}")
        return self._paths[stem]

    def read(self, stem: str) -> np.ndarray:
        return match_classes(self.own_classes, self.classes).take(self.read_own(stem))

    def read_own(self, stem: str) -> np.ndarray:
        return self.read_file(self.path(stem))

    def read_file(self, path: Path) -> np.ndarray:
        pixels, file_palette = decode_mask(path)
        if pixels.ndim == 3:
            return labels_from_colours(pixels, self.own_classes, path)
        if self._is_named:
            return labels_from_ids(pixels, self.own_classes, path)
        try:
            labels = labels_from_ids(pixels, self.classes, path)
        except FacadeError as error:
            raise FacadeError(f"{error} (to name the ids, {_ADD_CLASSES_FILE})") from error
        if file_palette is not None:
            _check_palette_order(labels, file_palette, self.classes, path)
        return labels

    def _classes_without_names(self) -> tuple[str, ...]:
        """Looks at masks until one shows that they hold colours, or ids that start at 0."""
        for stem in self.stems:
            pixels, _ = decode_mask(self._paths[stem])
            if pixels.ndim == 3:
                known = set(map(class_key, self.classes))
                return self.classes + tuple(name for name in ECP_COLOURS if name not in known)
            if pixels.min() == 0:
                return self.classes
        raise FacadeError(
            f"{self.folder}: no mask has id 0, so either ids start at 1 or {self.classes[0]!r} "
            f"never occurs; add a {CLASSES_FILE} that lists a name for each id from 0"
        )


def _masks_by_stem(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise FacadeError(f"{folder}: no such folder")
    files = [path for path in images_under(folder) if not path.name.endswith(NOT_MASKS)]
    # Where a mask lies beside its photo, the PNG is the mask: it comes last and wins.
    files.sort(key=lambda path: path.suffix.lower() == ".png")
    paths = {path.relative_to(folder).with_suffix("").as_posix(): path for path in files}
    if not paths:
        raise FacadeError(f"{folder}: holds no masks")
    if all(stem.endswith("_mask") for stem in paths):
        return {stem.removesuffix("_mask"): path for stem, path in paths.items()}
    return paths


def _check_palette_order(
    labels: np.ndarray, file_palette: np.ndarray, classes: Sequence[str], path: Path
) -> None:
    """Refuses a mask whose ids say one class where its own colours plainly say another."""
    name_of = {colour: name for name, colour in ECP_COLOURS.items()}
    used = np.flatnonzero(np.bincount(labels.ravel())[: min(len(classes), len(file_palette))])
    colours = {index: tuple(file_palette[index].tolist()) for index in used.tolist()}
    shown = {index: name_of.get(colour) for index, colour in colours.items() if any(colour)}
    if None in shown.values():
        return
    for index, name in shown.items():
        if class_key(classes[index]) in ECP_COLOURS and name != class_key(classes[index]):
            raise FacadeError(
                f"{path}: id {index} would be {classes[index]!r} but has the colour of {name!r}; "
                + _ADD_CLASSES_FILE
            )
