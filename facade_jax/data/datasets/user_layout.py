"""Working out which files of a user's folder are photos, masks and LabelMe files."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from facade_jax.data.classes import CLASSES_FILE
from facade_jax.data.datasets.coco import is_coco
from facade_jax.data.datasets.folders import json_files
from facade_jax.data.datasets.labelme import is_labelme
from facade_jax.data.photos import images_under
from facade_jax.data.results import is_result, is_side_file
from facade_jax.errors import FacadeError

_PHOTO_FOLDERS = {"images", "photos"}
_LABEL_FOLDERS = {"masks", "labels", "annotations"}
_PARTS = ("train", "val", "valid", "validation", "test")
_MASK_ENDING = "_mask"


class _Place(NamedTuple):
    """What a photo and its labels have in common, wherever each of them lies."""

    part: str | None
    name: str


class Layout(NamedTuple):
    """Files by stem. Either `masks` or `labelme` is empty."""

    photos: dict[str, Path]
    masks: dict[str, Path]
    labelme: dict[str, Path]
    part_of: dict[str, str]

    def parts(self, stems: Iterable[str]) -> dict[str, tuple[str, ...]]:
        members = defaultdict(list)
        for stem in stems:
            members[self.part_of[stem]].append(stem)
        return {part: tuple(members[part]) for part in _PARTS if part in members}


def survey_folder(root: Path) -> Layout | None:
    """None if it holds neither masks nor LabelMe files."""
    photo_files, mask_files = _photos_and_masks(root)
    photos = _by_place(root, photo_files)
    masks = _by_place(root, mask_files, photos)
    # Beside masks, a JSON file that is named after a photo may be anything.
    labelme = _by_place(
        root,
        [
            path
            for path in _json_files(root)
            if (not masks and _place(root, path) in photos) or is_labelme(path)
        ],
    )
    if masks and labelme:
        raise FacadeError(
            f"{root}: holds both masks ({min(masks.values())}) and LabelMe files "
            f"({min(labelme.values())}); keep one kind"
        )
    if not masks and not labelme:
        return None

    everything = photos | masks | labelme
    _check_parts(root, everything)
    stems = _stems(everything)

    def by_stem(files: dict[_Place, Path]) -> dict[str, Path]:
        return {stems[place]: path for place, path in files.items()}

    part_of = {stem: place.part or "train" for place, stem in stems.items()}
    return Layout(by_stem(photos), by_stem(masks), by_stem(labelme), part_of)


def _photos_and_masks(root: Path) -> tuple[list[Path], list[Path]]:
    """A mask is in a folder of labels, or a PNG beside its photo. Other results are neither."""
    images = [path for path in images_under(root) if not is_side_file(path)]
    masks_beside = {path.with_name(f"{path.stem}{_MASK_ENDING}.png") for path in images}
    masks_beside |= {
        path.with_suffix(".png")
        for path in images
        if path.suffix.lower() != ".png" and not _is_within(_PHOTO_FOLDERS, root, path)
    }
    photos, masks = [], []
    for path in images:
        lowered = path.with_suffix(path.suffix.lower())
        if lowered in masks_beside or _is_within(_LABEL_FOLDERS, root, path):
            masks.append(path)
        elif not is_result(path):
            photos.append(path)
    return photos, masks


def _is_within(folders: Container[str], root: Path, path: Path) -> bool:
    return any(name.casefold() in folders for name in path.relative_to(root).parent.parts)


def _json_files(root: Path) -> list[Path]:
    found = (path for path in json_files(root) if path.name != CLASSES_FILE)
    return [path for path in found if not (is_result(path) or is_coco(path))]


def _place(root: Path, path: Path) -> _Place:
    # macOS spells accents in file names as separate characters.
    within = PurePosixPath(unicodedata.normalize("NFC", path.relative_to(root).as_posix()))
    roles = _PHOTO_FOLDERS | _LABEL_FOLDERS
    folders = [name for name in within.parent.parts if name.casefold() not in roles]
    part = folders.pop(0).casefold() if folders and folders[0].casefold() in _PARTS else None
    return _Place(part, "/".join([*folders, within.stem]))


def _by_place(
    root: Path, paths: Iterable[Path], photos: Container[_Place] | None = None
) -> dict[_Place, Path]:
    """With `photos`, the files are their masks, whose names may end in `_mask`."""
    files: dict[_Place, Path] = {}
    for path in paths:
        place = _place(root, path)
        if photos is not None and place not in photos:
            place = place._replace(name=place.name.removesuffix(_MASK_ENDING))
        if files.setdefault(place, path) != path:
            raise FacadeError(f"{files[place]} and {path} have the same stem; rename or remove one")
    return files


def _check_parts(root: Path, files: dict[_Place, Path]) -> None:
    parts = {place.part for place in files}
    if None in parts and len(parts) > 1:
        loose = min(path for place, path in files.items() if place.part is None)
        raise FacadeError(f"{loose}: lies outside the parts; move it into train/, val/ or test/")
    if len(names := sorted(part for part in parts if part and part.startswith("val"))) > 1:
        raise FacadeError(f"{root}: holds both {names[0]}/ and {names[1]}/; keep one of them")


def _stems(places: Iterable[_Place]) -> dict[_Place, str]:
    """A name that several parts use gets the part too, so no prediction fits the wrong photo."""
    places = list(places)
    uses = Counter(place.name for place in places)
    return {at: at.name if uses[at.name] == 1 else f"{at.part}/{at.name}" for at in places}
