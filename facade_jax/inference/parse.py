"""What a parser makes of one photo."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from facade_jax import lafr
from facade_jax.errors import FacadeError
from facade_jax.files import write_json
from facade_jax.imaging import pictures
from facade_jax.imaging.classes import check_same_classes, write_classes
from facade_jax.imaging.image_files import PHOTO_SUFFIXES
from facade_jax.imaging.masks.files import write_hidden, write_mask
from facade_jax.imaging.photo import Photo
from facade_jax.imaging.results import GENERATOR
from facade_jax.profiling import stage

PARSE_FILES = ("{}.png", "{}.json", "{}.overlay.jpg", "{}.occlusion.png")


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Parse:
    """The class of each pixel of a photo, and its windows, doors, balconies and shops."""

    photo: Photo
    """The photo's `pixels`, its `path` if it came from a file, and its EXIF `metadata`."""
    labels: np.ndarray
    """uint8 (height, width) of the upright photo: indices into `classes`."""
    classes: tuple[str, ...]
    """The class names, by index."""
    occlusion: np.ndarray
    """bool (height, width): where something hides the facade."""
    probabilities: np.ndarray
    """float32 (rows, columns, classes), at the model's working size and before revision."""
    revision: lafr.Revision
    """What the line revision found and changed."""

    @classmethod
    def of_mask(
        cls,
        photo: Photo,
        labels: np.ndarray,
        classes: tuple[str, ...],
        occlusion: np.ndarray | None = None,
        **revision: Any,
    ) -> Self:
        """Labels from elsewhere, with no probabilities. `revision` is for `lafr.revise`."""
        revision.setdefault("rule", "none")
        revised = lafr.revise(photo.pixels, labels, classes, occlusion=occlusion, **revision)
        none = np.zeros((0, 0, len(classes)), np.float32)
        hidden = np.zeros(labels.shape, bool) if occlusion is None else occlusion
        return cls(photo, revised.labels, classes, hidden, none, revised)

    @property
    def elements(self) -> list[lafr.Detection]:
        """Each window, door, balcony and shop, as a polygon."""
        return list(self.revision.elements)

    def overlay(self) -> np.ndarray:
        """The classes' colours over the photo, as an RGB array of at most 2,048 pixels a side."""
        return pictures.overlay(self.photo.pixels, self.labels, self.classes)

    def rows(self) -> list[dict[str, Any]]:
        """A row for each element, as in `STEM.json`."""
        return [element.as_dict() for element in self.elements]

    def save(self, folder: Path | str, name: str | None = None, replace: bool = False) -> Path:
        """Writes the files of `predict`, under `name` or the photo's, and returns the mask's path.

        It refuses to write over any file, unless `replace` is true.
        """
        stem, folder = self.free_stem(folder, name, replace, PARSE_FILES), Path(folder).expanduser()
        if not check_same_classes(folder, self.classes):
            write_classes(folder, self.classes)
        self.write_files(stem)
        return Path(f"{stem}.png")

    def free_stem(
        self, folder: Path | str, name: str | None, replace: bool, patterns: Sequence[str]
    ) -> Path:
        stem = (folder := Path(folder).expanduser()) / (name or self.photo.stem)
        if folder.is_file() or folder.suffix.lower() in {*PHOTO_SUFFIXES, ".json", ".csv"}:
            raise FacadeError(f"{folder}: several files are written, so give a folder")
        for path in (Path(pattern.format(stem)) for pattern in patterns):
            if path.exists() and self.photo.path and path.resolve() == self.photo.path.resolve():
                raise FacadeError(f"{path}: is the photo itself; give another folder or name")
            if os.path.lexists(path) and not replace:
                raise FacadeError(f"{path}: exists; give another name, or replace=True")
        return stem

    def write_files(self, stem: Path) -> None:
        with stage("write"):
            pictures.write_picture(Path(f"{stem}.overlay.jpg"), self.overlay())
            write_hidden(Path(f"{stem}.occlusion.png"), self.occlusion)
            self.write_labels(stem)

    def write_labels(self, stem: Path) -> None:
        height, width = self.labels.shape
        about = {"generator": GENERATOR, "photo": self.photo.name, "width": width, "height": height}
        write_json(Path(f"{stem}.json"), about | {"elements": self.rows()}, indent=None)
        write_mask(Path(f"{stem}.png"), self.labels, self.classes)

    def __repr__(self) -> str:
        size, hidden = "{}x{}".format(*self.labels.shape[::-1]), self.occlusion.mean()
        contents = f"{len(self.elements)} elements, {hidden:.0%} hidden"
        return f"<Parse of {self.photo.name}: {size}, {contents}>"

    def _repr_jpeg_(self) -> bytes:
        return pictures.as_jpeg(self.overlay())
