"""What a 3-D model is made from: a facade and its picture, out of a photo, a mask or a layout."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from facade_jax.data.datasets import class_names
from facade_jax.data.masks import CLASSES_FILE, NOT_MASKS, MaskFolder
from facade_jax.data.metadata import read_perspective
from facade_jax.data.photos import find_photos, read_photo
from facade_jax.data.pictures import coloured
from facade_jax.data.results import LAYOUT
from facade_jax.errors import FacadeError
from facade_jax.facade import kinds
from facade_jax.facade.analysis import find_facades
from facade_jax.facade.layout import Facade, read_layout
from facade_jax.facade.rectification import View
from facade_jax.inference.parse import Parse
from facade_jax.profiling import stage
from facade_jax.workflows.figures import ByPhoto
from facade_jax.workflows.jobs import Jobs, Photos, as_paths, photos_in
from facade_jax.workflows.matching import masks_of_photos
from facade_jax.workflows.names import result_names

Classes = Sequence[str] | Path | str | None


class Fronts:
    """Layouts go by their ending. Images are masks if classes are given, or lie beside them."""

    def __init__(self, classes: Classes) -> None:
        self._classes = classes
        self._masks: dict[Path, MaskFolder] = {}
        self._photos: dict[Path, Path] = {}
        self._corners: ByPhoto = {}
        self._needs_photo = False
        self.are_photos = True
        self.fingerprint: object = None

    def find(self, inputs: list[Path]) -> list[Path]:
        found = sorted({path for given in inputs for path in self._find(given)})
        self._photos = {x: x for x in found if x not in self._masks and not x.name.endswith(LAYOUT)}
        self.are_photos = len(self._photos) == len(found)
        return found

    def _find(self, given: Path) -> list[Path]:
        if layouts := [
            x for x in (given, *given.rglob(f"[!.]*{LAYOUT}")) if x.name.endswith(LAYOUT)
        ]:
            return layouts
        folder = given if given.is_dir() else given.parent
        is_named = (folder / CLASSES_FILE).exists() and (given.is_dir() or given.suffix == ".png")
        if not (self._classes or is_named):
            return photos_in([given])
        find_photos([given])  # Refuses a wrong path.
        masks = MaskFolder(folder, class_names(self._classes or folder / CLASSES_FILE))
        kinds.surface_table(masks.own_classes)
        files = list(map(masks.path, masks.stems)) if given.is_dir() else [given]
        self._masks |= {file: masks for file in files if not file.name.endswith(NOT_MASKS)}
        return files

    def prepare(
        self,
        jobs: Jobs,
        photos: Photos | None,
        corners: ByPhoto,
        model: Any,
        options: dict[str, Any],
    ) -> None:
        """`photos` are those of the masks and layouts. `model` and `options` are `load`'s."""
        self._corners, self._needs_photo = corners, bool(photos)
        if corners and any(path.name.endswith(LAYOUT) for path in jobs.names):
            raise FacadeError("a layout is already rectified, so it takes no corners")
        if photos:
            found = photos_in(as_paths(photos), self._masks.__contains__)
            jobs.keep_out_of(found)
            inputs = {
                name.removesuffix("_mask"): path
                for path, name in jobs.names.items()
                if path not in self._photos
            }
            pairs = masks_of_photos(result_names(found, as_paths(photos)), inputs)
            self._photos |= {inputs[name]: photo for photo, name in pairs.items()}
        if self._photos:
            from facade_jax.facade.inpainting import Painter  # Masks and layouts alone need no JAX.
            from facade_jax.inference.parser import load

            self._parser = load(model, **options)
            kinds.surface_table(self._parser.classes)
            self._painter = Painter(precision=options.get("precision", "auto"))
            self.fingerprint = self._parser.fingerprint(), self._painter.saved.fingerprint()

    def sources(self, path: Path) -> list[Path]:
        if self._needs_photo and path not in self._photos:
            raise FacadeError(f"{path}: none of the photos has its name")
        return list(dict.fromkeys([path, self._photos.get(path, path)]))

    def settings(self, path: Path) -> object:
        return self._corners.get(path), path in self._masks and self._masks[path].own_classes

    def facades(self, path: Path) -> tuple[list[Facade], np.ndarray | None]:
        """The largest first, and the photo without its occluders if there is one."""
        photo = parse = lens = None
        if file := self._photos.get(path):
            with stage("decode"):
                lens, photo = read_perspective(file).focal_length, read_photo(file)
            parse = self._parser(photo)
        if path.name.endswith(LAYOUT):
            layout = read_layout(path)
            facades = layout.facades
            _check_size(path, (layout.height, layout.width), photo)
        else:
            seen, own, again = photo, parse, getattr(self, "_parser", None)
            if masks := self._masks.get(path):
                labels, again = masks.read_file(path), None
                _check_size(path, labels.shape, photo)
                seen = coloured(labels, masks.own_classes) if photo is None else photo
                own = Parse.of_mask(seen, labels, masks.own_classes)
            assert seen is not None and own
            try:
                found = find_facades(seen, own, again, lens, self._corners.get(path))
            except FacadeError as error:
                raise FacadeError(f"{path}: {error}") from error
            facades = [x.facade for x in found]
        if photo is None or parse is None or not facades:
            return facades, None
        return facades, self._painter(photo, parse, lens=lens).photo


def view_of(facade: Facade, photo: np.ndarray) -> np.ndarray:
    size = facade.height, facade.width
    return View(np.array(facade.from_photo), size, facade.obliqueness, facade.lens).of_photo(photo)


def _check_size(path: Path, size: tuple[int, ...], photo: np.ndarray | None) -> None:
    if photo is not None and photo.shape[:2] != size:
        sizes = (f"{width}x{height}" for height, width in (size, photo.shape[:2]))
        raise FacadeError("{}: is of {} pixels, but its photo is of {}".format(path, *sizes))
