"""A folder of some model's masks, in whichever form it saved them."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from facade_jax.errors import FacadeError
from facade_jax.imaging.classes import (
    CLASSES_FILE,
    ECP_COLOURS,
    class_file,
    read_classes,
    read_colours,
)
from facade_jax.imaging.image_files import images_under
from facade_jax.imaging.masks.decoding import sample_of
from facade_jax.imaging.masks.files import check_same_size
from facade_jax.imaging.masks.reader import MaskReader
from facade_jax.imaging.results import without_results
from facade_jax.vocabulary import class_key

VOC_MASKS = "SegmentationClass"
_ADD_CLASSES_FILE = f"put a {CLASSES_FILE} that lists a name for each id from 0 beside it"


class MaskFolder:
    """Some model's masks, found by stem.

    A class file in the folder names the masks' ids or colours. Without one, colours are ours and
    ids follow the order of `classes`. The labels are indices into `own_classes`.
    """

    def __init__(
        self,
        folder: Path,
        classes: Sequence[str],
        are_sure: bool = False,
        colours: np.ndarray | None = None,
    ) -> None:
        """If it has no class file, `are_sure` says that `classes` name the ids from 0, and
        `colours` are those that the masks may have in place of ours.
        """
        self.folder, self.classes = Path(folder), tuple(classes)
        inner = self.folder / VOC_MASKS
        self._paths = _masks_by_stem(inner if inner.is_dir() else self.folder)
        self.stems = tuple(sorted(self._paths))
        files, listed = list(self._paths.values()), class_file_of(self.folder)
        # A JPEG among PNGs is a photo that has no mask.
        files = [path for path in files if path.suffix.lower() == ".png"] or files
        self._is_named = are_sure or listed is not None
        if listed:
            self._reader = MaskReader(read_classes(listed), sample_of(files), read_colours(listed))
        elif colours is not None and (reader := _reader_if_it_fits(classes, files, colours)):
            self._reader = reader
        else:
            known = set(map(class_key, classes))
            spare = [name for name in ECP_COLOURS if name not in known and not are_sure]
            self._reader = MaskReader(classes, sample_of(files), spare=spare)
        if not self._is_named:
            self._reader.check_first_id(files, self.folder)
        self.own_classes = self._reader.classes

    def path(self, stem: str) -> Path:
        if stem not in self._paths:
            raise FacadeError(f"{self.folder}: no mask for {stem}")
        return self._paths[stem]

    def read_own(self, stem: str, photo_shape: Sequence[int] = ()) -> np.ndarray:
        labels = self.read_file(self.path(stem))
        check_same_size("", photo_shape or labels.shape, self.path(stem), labels.shape)
        return labels

    def read_file(self, path: Path) -> np.ndarray:
        try:
            return self._reader(path)
        except FacadeError as error:
            if self._is_named or not self._reader.holds_ids:
                raise
            raise FacadeError(f"{error} (to name the ids, {_ADD_CLASSES_FILE})") from error


def class_file_of(masks: Path) -> Path | None:
    return class_file(masks) or (class_file(masks.parent) if masks.name == VOC_MASKS else None)


def _reader_if_it_fits(
    classes: Sequence[str], files: Sequence[Path], colours: np.ndarray
) -> MaskReader | None:
    """None if the first masks are not in these colours."""
    with suppress(FacadeError):
        reader = MaskReader(classes, sample_of(files), colours)
        for mask in itertools.islice(sample_of(files), 8):
            reader.labels(mask)
        return reader
    return None


def _masks_by_stem(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise FacadeError(f"{folder}: no such folder")
    files = without_results(images_under(folder), "mask")
    # Where a mask lies beside its photo, the PNG is the mask: it comes last and wins.
    files.sort(key=lambda path: path.suffix.lower() == ".png")
    paths = {path.relative_to(folder).with_suffix("").as_posix(): path for path in files}
    paths = {x: at for x, at in paths.items() if at.suffix == ".png" or f"{x}_mask" not in paths}
    if not paths:
        raise FacadeError(f"{folder}: holds no masks")
    if all(stem.endswith("_mask") for stem in paths):
        return {stem.removesuffix("_mask"): path for stem, path in paths.items()}
    return paths
