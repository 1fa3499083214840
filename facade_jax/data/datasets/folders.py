"""What all readers of photo files with label files share: finding, pairing and checking them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.faults import refuse, sound
from facade_jax.data.example import Example
from facade_jax.errors import FacadeError
from facade_jax.imaging.image_files import (
    PHOTO_SUFFIXES,
    images_under,
    is_clutter,
    open_image,
    read_photo,
)
from facade_jax.imaging.masks.files import check_same_size

Pairs = dict[str, tuple[Path, Path]]
"""The photo file and the label file of each stem."""
Header = tuple[tuple[int, int], int]
"""An image's height and width as stored, and its EXIF orientation."""
SIDEWAYS = (5, 6, 7, 8)


def locate(root: Path, contents: Sequence[str], subfolders: Sequence[str] = ()) -> Path:
    """`root`, or the first of its `subfolders`, that holds all of `contents` (glob patterns)."""
    for folder in (root, *(root / name for name in subfolders)):
        if all(any(folder.glob(pattern)) for pattern in contents):
            return folder
    raise FacadeError(f"{root}: expected {' and '.join(contents)} in this folder")


def files_by_stem(
    folder: Path, suffixes: Collection[str] = PHOTO_SUFFIXES, ending: str = ""
) -> dict[str, Path]:
    """The files of `folder` with one of `suffixes`, by their stem less its `ending`."""
    if not folder.is_dir():
        raise FacadeError(f"{folder}: no such folder")
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in suffixes and not is_clutter(path.name):
            first = files.setdefault(path.stem.removesuffix(ending), path)
            if first != path:
                raise FacadeError(f"{first} and {path.name} have the same stem; remove one")
    return files


def pair_files[T](
    photos: Mapping[T, Path], labels: Mapping[T, Path], unlabelled: Collection[T] = ()
) -> dict[T, tuple[Path, Path]]:
    """Pairs files by stem. Only the photos in `unlabelled` may lack a partner."""
    refuse("no photo for", [path for stem, path in labels.items() if stem not in photos])
    lone = [path for stem, path in photos.items() if stem not in labels and stem not in unlabelled]
    refuse("no labels for", lone)
    return {stem: (photos[stem], labels[stem]) for stem in labels if stem in photos}


def json_files(root: Path) -> list[Path]:
    return sorted(images_under(root, {".json"}), key=str)


def read_header(path: Path) -> Header:
    with open_image(path) as image:
        # A PNG's own method would decode its pixels, and a TIFF's size is already the upright one.
        exif = Image.Exif() if image.format == "TIFF" else Image.Image.getexif(image)
        return (image.height, image.width), exif.get(ExifTags.Base.Orientation) or 1


def _turned(labels: np.ndarray, orientation: int) -> np.ndarray:
    image = Image.fromarray(labels)
    image.getexif()[ExifTags.Base.Orientation] = orientation
    return np.array(ImageOps.exif_transpose(image))


def mask_dataset(
    name: str,
    classes: tuple[str, ...],
    pairs: Pairs,
    read_labels: Callable[[Path], np.ndarray],
    parts: Mapping[str, tuple[str, ...]] | None = None,
    labels_header: Callable[[Path], Header] = read_header,
) -> Dataset:
    """A dataset of photos with a label for each pixel. Their sizes are compared at once.

    If the shape of one mask shows that their tool ignored EXIF, all are turned with their photos.
    """
    as_stored: list[Path] = []

    def check(stem: str) -> None:
        photo_file, labels_file = pairs[stem]
        (shape, own), (size, orientation) = labels_header(labels_file), read_header(photo_file)
        if sorted(size) != sorted(shape):
            check_same_size(photo_file, size, labels_file, shape)
        if orientation in SIDEWAYS and own == 1 and size == shape != shape[::-1]:
            as_stored.append(labels_file)

    def upright_labels(stem: str) -> np.ndarray:
        photo_file, labels_file = pairs[stem]
        labels = read_labels(labels_file)
        if as_stored and labels_header(labels_file)[1] == 1:
            size, orientation = read_header(photo_file)
            return _turned(labels, orientation) if labels.shape == size else labels
        return labels

    def read_example(stem: str) -> Example:
        photo, labels = read_photo(pairs[stem][0]), upright_labels(stem)
        check_same_size(pairs[stem][0], photo.shape, pairs[stem][1], labels.shape)
        return Example(photo, labels)

    stems = sound(pairs, check)
    photo_files = {stem: photo_file for stem, (photo_file, _) in pairs.items()}
    whole = Dataset(name, classes, stems, read_example, upright_labels, parts or {}, photo_files)
    return whole.subset(stems)
