"""Telling which inputs of `reconstruct` are photos, masks or layouts, and pairing them."""

import functools
from collections.abc import Sequence
from pathlib import Path

from facade_jax.data.datasets import IDS_FROM_ONE, open_masks
from facade_jax.errors import FacadeError
from facade_jax.facade.surfaces import surface_table
from facade_jax.imaging.classes import CLASSES_FILE
from facade_jax.imaging.image_files import find_photos, images_under
from facade_jax.imaging.masks.folder import MaskFolder, class_file_of
from facade_jax.imaging.results import LAYOUT, is_layout, results_among, without_results
from facade_jax.jobs.runner import Inputs, Photos, photos_in
from facade_jax.jobs.runner.matching import masks_of_photos
from facade_jax.jobs.runner.names import result_names

type Classes = Sequence[str] | Path | str | None


class Sources:
    """Layouts go by their ending. Images are masks if classes are given, or lie beside them."""

    def __init__(self, given: list[Path], classes: Classes, photos: Photos | None) -> None:
        """`photos` are those of the masks and the layouts."""
        self._classes, self._folder = classes, functools.cache(self._open_folder)
        self.masks: dict[Path, MaskFolder] = {}
        self.inputs = Inputs.of(sorted({x for path in given for x in self._find(path)}), given)
        self.photos = {x for x in self.inputs.within if not (x in self.masks or is_layout(x))}
        self.textures: dict[Path, Path] = {}
        """The photo of each mask or layout that has one."""
        if photos:
            names = result_names(self.inputs.within).items()
            files = {name.removesuffix("_mask"): x for x, name in names if x not in self.photos}
            pairs = masks_of_photos(photos_in(photos, self.masks).within, files)
            self.textures = {files[name]: photo for photo, name in pairs.items()}

    def _find(self, given: Path) -> list[Path]:
        if is_layout(given):
            return [given]
        search = given.rglob if (given / CLASSES_FILE).exists() else given.glob
        if layouts := without_results(search(f"[!.]*{LAYOUT}"), "layout"):
            return layouts
        folder = given if given.is_dir() else _folder_of_mask(given)
        if not (self._classes or _are_named_masks(given, folder)):
            return list(photos_in(given).within)
        find_photos([given])  # Refuses a wrong path.
        masks = self._folder(folder)
        files = list(map(masks.path, masks.stems)) if given.is_dir() else [given]
        if not self._classes and (photo := next((x for x in files if x.suffix != ".png"), None)):
            raise FacadeError(
                f"{given}: has a list of classes as masks do, but {photo.name} is none"
            )
        self.masks |= dict.fromkeys(files, masks)
        return files

    def _open_folder(self, folder: Path) -> MaskFolder:
        masks = open_masks(folder, self._classes, from_one=self._classes in IDS_FROM_ONE)
        surface_table(masks.own_classes)  # Refuses unsuitable classes once.
        return masks


def _folder_of_mask(file: Path) -> Path:
    """One of ours may lie in a subfolder, below its classes."""
    above = file.parents if results_among([file]) else []
    return next((folder for folder in above if class_file_of(folder)), file.parent)


def _are_named_masks(given: Path, folder: Path) -> bool:
    if not (class_file_of(folder) and given.exists()):
        return False
    if not given.is_dir():
        return given.suffix == ".png"
    # Masks that were predicted into their photos' own folder do not stand for them.
    pictures = [path for path in images_under(given) if path.suffix == ".png"]
    made_from = (result.photo for result in results_among(pictures).values() if result.photo)
    return bool(pictures) and not any(x.is_relative_to(given.resolve()) for x in made_from)
