"""What a 3-D model is made from: a facade and its picture, out of a photo, a mask or a layout."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from facade_jax.data.classes import CLASSES_FILE
from facade_jax.data.datasets import IDS_FROM_ONE, open_masks
from facade_jax.data.mask_folder import MaskFolder
from facade_jax.data.masks import check_same_size
from facade_jax.data.metadata import check_perspective, read_metadata
from facade_jax.data.photos import find_photos, images_under, read_photo
from facade_jax.data.pictures import coloured
from facade_jax.data.results import (
    LAYOUT,
    is_layout,
    results_among,
    without_results,
)
from facade_jax.errors import FacadeError, naming
from facade_jax.facade import kinds
from facade_jax.facade.analysis import find_facades
from facade_jax.facade.layout import Facade, read_layout
from facade_jax.facade.rectification import View
from facade_jax.inference.parse import Parse
from facade_jax.jobs.runner import (
    Inputs,
    Photos,
    check_photo,
    photos_in,
)
from facade_jax.jobs.runner.figures import ByPhoto
from facade_jax.jobs.runner.matching import masks_of_photos
from facade_jax.jobs.runner.names import result_names
from facade_jax.profiling import stage

Classes = Sequence[str] | Path | str | None


class Fronts:
    """Layouts go by their ending. Images are masks if classes are given, or lie beside them."""

    def __init__(self, classes: Classes) -> None:
        self._classes, self._folder = classes, functools.cache(self._open_folder)
        self._masks: dict[Path, MaskFolder] = {}
        self._photos: dict[Path, Path] = {}
        self._corners: ByPhoto = {}
        self._needs_photo = False
        self.are_photos = True
        self.fingerprint: object = None

    def find(self, inputs: list[Path]) -> Inputs:
        found = sorted({path for given in inputs for path in self._find(given)})
        self._photos = {x: x for x in found if x not in self._masks and not is_layout(x)}
        self.are_photos = len(self._photos) == len(found)
        return Inputs.of(found, inputs)

    def _find(self, given: Path) -> list[Path]:
        if is_layout(given):
            return [given]
        is_named = (given / CLASSES_FILE).exists()
        layouts = (given.rglob if is_named else given.glob)(f"[!.]*{LAYOUT}")
        if current := without_results(layouts, "layout"):
            return current
        # Masks that were predicted into their photos' own folder do not stand for them.
        pictures = [x for x in images_under(given) if x.suffix == ".png"] if is_named else []
        made_from = [x.photo for x in results_among(pictures).values() if x.photo]
        is_named = bool(pictures) and not any(x.is_relative_to(given.resolve()) for x in made_from)
        if not given.is_dir():
            above = given.parents if results_among([given]) else [given.parent]
            folder = next((x for x in above if (x / CLASSES_FILE).exists()), given.parent)
            is_named = given.suffix == ".png" and (folder / CLASSES_FILE).exists()
        if not (self._classes or is_named):
            return list(photos_in([given]).within)
        find_photos([given])  # Refuses a wrong path.
        masks = self._folder(given if given.is_dir() else folder)
        files = list(map(masks.path, masks.stems)) if given.is_dir() else [given]
        if not self._classes and (photo := next((x for x in files if x.suffix != ".png"), None)):
            raise FacadeError(
                f"{given}: has a {CLASSES_FILE} as masks do, but {photo.name} is none"
            )
        self._masks |= dict.fromkeys(files, masks)
        return files

    def _open_folder(self, folder: Path) -> MaskFolder:
        masks = open_masks(folder, self._classes, from_one=self._classes in IDS_FROM_ONE)
        kinds.surface_table(masks.own_classes)
        return masks

    def prepare(
        self,
        inputs: Inputs,
        photos: Photos | None,
        corners: ByPhoto,
        model: Any,
        options: dict[str, Any],
    ) -> None:
        """`photos` are those of the masks and layouts. `model` and `options` are `load`'s."""
        self._corners, self._needs_photo = corners, bool(photos)
        if corners and any(map(is_layout, inputs.within)):
            raise FacadeError("a layout is already rectified, so it takes no corners")
        if photos:
            files = {
                name.removesuffix("_mask"): path
                for path, name in result_names(inputs.within).items()
                if path not in self._photos
            }
            pairs = masks_of_photos(photos_in(photos, self._masks).within, files)
            self._photos |= {files[name]: photo for photo, name in pairs.items()}
        if self._photos:
            from facade_jax.facade.inpainting import Painter  # Masks and layouts alone need no JAX.
            from facade_jax.inference.parser import load

            self._parser = load(model, **options)
            kinds.surface_table(self._parser.classes)
            self._painter = Painter(precision=options.get("precision", "auto"))
            self.fingerprint = self._parser.fingerprint(), self._painter.saved.fingerprint()

    def given(self, path: Path) -> dict[str, Any]:
        """What its model follows from, besides its own contents."""
        if self._needs_photo and path not in self._photos:
            raise FacadeError(f"{path}: none of the photos has its name")
        photo = self._photos.get(path) if self._photos.get(path) != path else None
        classes = path in self._masks and self._masks[path].own_classes
        return {"photo": photo, "corners": self._corners.get(path), "classes": classes}

    def facades(self, path: Path) -> tuple[list[Facade], np.ndarray | None]:
        """The largest first, and the photo without its occluders if there is one."""
        if path not in self._photos:
            return self._saved_facades(path, None, None), None
        with stage("decode"):
            check_photo(self._photos[path], "; to model it, name its classes with --classes")
            metadata, photo = read_metadata(self._photos[path]), read_photo(self._photos[path])
        with naming(self._photos[path]):
            check_perspective(photo, metadata)
        parse, lens = self._parser(photo), metadata.focal_length
        if self._photos[path] == path:
            facades = self._search(path, photo, parse, self._parser, lens)
        else:
            facades = self._saved_facades(path, photo, lens)
        return facades, self._painter(photo, parse, lens=lens).photo if facades else None

    def _saved_facades(
        self, path: Path, photo: np.ndarray | None, lens: float | None
    ) -> list[Facade]:
        if path not in self._masks:
            layout = read_layout(path)
            _check_size(path, (layout.height, layout.width), photo)
            return layout.facades
        labels, classes = self._masks[path].read_file(path), self._masks[path].own_classes
        _check_size(path, labels.shape, photo)
        # Without a photo, the mask's own edges are the lines that rectify it.
        picture = coloured(labels, classes) if photo is None else photo
        return self._search(path, picture, Parse.of_mask(picture, labels, classes), None, lens)

    def _search(
        self, path: Path, picture: np.ndarray, parse: Parse, parser: Any, lens: float | None
    ) -> list[Facade]:
        with naming(path):
            found = find_facades(picture, parse, parser, lens, self._corners.get(path))
        return [x.facade for x in found]


def view_of(facade: Facade, photo: np.ndarray) -> np.ndarray:
    size = facade.height, facade.width
    return View(np.array(facade.from_photo), size, facade.obliqueness, facade.lens).of_photo(photo)


def _check_size(path: Path, size: tuple[int, ...], photo: np.ndarray | None) -> None:
    if photo is not None:
        check_same_size("", photo.shape, path, size)
