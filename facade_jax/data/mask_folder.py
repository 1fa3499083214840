"""A folder of some model's masks, in whichever form it saved them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facade_jax.data.classes import (
    CLASSES_FILE,
    ECP_COLOURS,
    match_classes,
    read_classes,
    read_colours,
)
from facade_jax.data.masks import decode_mask, labels_from_colours, labels_from_ids
from facade_jax.data.photos import images_under
from facade_jax.data.results import is_side_file
from facade_jax.errors import FacadeError
from facade_jax.vocabulary import class_key

_ADD_CLASSES_FILE = f"put a {CLASSES_FILE} that lists a name for each id from 0 beside it"


class MaskFolder:
    """Some model's masks, found by stem and read in the indices of `classes`.

    A classes.json in the folder names the masks' ids. Without one, RGB masks go by colour and
    ids follow the order of `classes`. A class that `classes` lacks is read as IGNORE, which a
    Confusion counts as wrong; `read_own` keeps it, as an index into `own_classes`.
    """

    def __init__(self, folder: Path, classes: Sequence[str], are_sure: bool = False) -> None:
        """`are_sure` says that `classes` name the ids from 0, if no classes.json does."""
        self.folder = Path(folder)
        self.classes = tuple(classes)
        self._paths = _masks_by_stem(self.folder)
        self.stems = tuple(sorted(self._paths))
        listed, self._colours = self.folder / CLASSES_FILE, None
        self._is_named = are_sure or listed.exists()
        if listed.exists():
            self.own_classes, self._colours = read_classes(listed), read_colours(listed)
        else:
            self.own_classes = self.classes if are_sure else self._classes_without_names()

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
            return labels_from_colours(pixels, self.own_classes, path, self._colours)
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
    files = [path for path in images_under(folder) if not is_side_file(path)]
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
