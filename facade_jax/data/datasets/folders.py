"""What all readers of photo files with label files share: finding, pairing and checking them."""

import glob
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.faults import refuse, sound
from facade_jax.data.example import Example
from facade_jax.data.photos import PHOTO_SUFFIXES, is_clutter, open_image, read_photo
from facade_jax.errors import FacadeError

Pairs = dict[str, tuple[Path, Path]]
"""The photo file and the label file of each stem."""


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


def pair_files(
    photos: Mapping[str, Path], labels: Mapping[str, Path], unlabelled: Collection[str] = ()
) -> Pairs:
    """Pairs files by stem. Only the photos in `unlabelled` may lack a partner."""
    refuse("no photo for", [path for stem, path in labels.items() if stem not in photos])
    lone = [path for stem, path in photos.items() if stem not in labels and stem not in unlabelled]
    refuse("no labels for", lone)
    return {stem: (photos[stem], labels[stem]) for stem in labels if stem in photos}


def json_files(root: Path) -> list[Path]:
    # Unlike Path.rglob, glob follows linked folders, as the search for photos does.
    names = glob.glob("**/*.[jJ][sS][oO][nN]", root_dir=root, recursive=True)  # noqa: PTH207
    return [
        root / path for path in map(Path, sorted(names)) if not any(map(is_clutter, path.parts))
    ]


def image_shape(path: Path) -> tuple[int, int]:
    """Height and width as stored, from the header alone."""
    with open_image(path) as image:
        return image.height, image.width


def check_same_size(
    photo: Path | str, photo_shape: Sequence[int], labels: Path | str, labels_shape: Sequence[int]
) -> None:
    if tuple(photo_shape[:2]) != tuple(labels_shape):
        raise FacadeError(
            f"{labels} is {labels_shape[1]}x{labels_shape[0]}, but its photo {photo} is "
            f"{photo_shape[1]}x{photo_shape[0]}"
        )


def check_stored_size(photo: Path, labels: Path, labels_shape: Sequence[int]) -> None:
    """Compares sizes by the photo's header. EXIF may yet turn it, so the sides may be swapped."""
    photo_shape = image_shape(photo)
    if sorted(photo_shape) != sorted(labels_shape):
        check_same_size(photo, photo_shape, labels, labels_shape)


def mask_dataset(
    name: str,
    classes: tuple[str, ...],
    pairs: Pairs,
    read_labels: Callable[[Path], np.ndarray],
    parts: Mapping[str, tuple[str, ...]] | None = None,
    labels_shape: Callable[[Path], tuple[int, int]] = image_shape,
) -> Dataset:
    """A dataset of photos with a label for each pixel. Their sizes are compared at once."""
    stems = sound(pairs, lambda stem: check_stored_size(*pairs[stem], labels_shape(pairs[stem][1])))

    def read_example(stem: str) -> Example:
        photo_file, labels_file = pairs[stem]
        photo, labels = read_photo(photo_file), read_labels(labels_file)
        check_same_size(photo_file, photo.shape, labels_file, labels.shape)
        return Example(photo, labels)

    return Dataset(
        name,
        classes,
        stems,
        read_example,
        lambda stem: read_labels(pairs[stem][1]),
        parts or {},
        {stem: photo_file for stem, (photo_file, _) in pairs.items()},
    ).subset(stems)
