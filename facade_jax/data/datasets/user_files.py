"""Working out which files of a user's folder are photos, masks and LabelMe files."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Container, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from facade_jax.data.datasets.coco import is_coco
from facade_jax.data.datasets.faults import noting_fault
from facade_jax.data.datasets.folders import json_files, locate, pair_files
from facade_jax.data.datasets.labelme import is_labelme
from facade_jax.data.datasets.names import Names
from facade_jax.data.datasets.parts import part_named, parts_by_folder
from facade_jax.data.datasets.yolo import find_settings
from facade_jax.errors import FacadeError
from facade_jax.imaging.classes import CLASSES_FILE, class_file
from facade_jax.imaging.image_files import images_under
from facade_jax.imaging.masks.folder import VOC_MASKS
from facade_jax.imaging.results import without_results

_PHOTO_FOLDERS = {"images", "photos", "jpegimages"}
_LABEL_FOLDERS = {"masks", "labels", "annotations", "segmentationclass"}
_INSTANCE_FOLDERS = {"segmentationobject"}
_MASK_ENDING = "_mask"


class _Place(NamedTuple):
    """What a photo and its labels have in common, wherever each of them lies."""

    part: str | None
    name: str

    def __str__(self) -> str:
        return f"{self.part}/{self.name}" if self.part else self.name


class UserFiles(NamedTuple):
    """Files by stem. Either `masks` or `labelme` is empty."""

    photos: dict[str, Path]
    masks: dict[str, Path]
    labelme: dict[str, Path]
    part_of: dict[str, str]


def find_files(root: Path) -> UserFiles | None:
    """None if it holds neither masks nor LabelMe files."""
    if (root / VOC_MASKS).is_dir():
        # VOC keeps the photos of its other tasks in the same folder. Its lists say which count.
        folders = {root / VOC_MASKS: locate(root, ["JPEGImages"]) / "JPEGImages"}
        return _exported(folders, is_listed=(root / "ImageSets/Segmentation").is_dir())
    camvid = {x: root / x.name.removesuffix("annot") for x in sorted(root.glob("?*annot/"))}
    if (files := _exported(camvid, is_listed=False)).masks:
        return files
    images = [
        path
        for path in without_results(images_under(root), "mask", "painted")
        if not _is_within(_INSTANCE_FOLDERS, root, path)
    ]
    jsons = [path for path in json_files(root) if path.name != CLASSES_FILE]
    coco = set(filter(is_coco, jsons))
    is_drawn = {}
    for path in without_results((path for path in jsons if path not in coco), "labels"):
        with noting_fault():
            is_drawn[path] = is_labelme(path)
    labelme_files = {path for path in is_drawn if is_drawn[path]}
    # A bare classes.txt may name masks as well as YOLO's labels.
    has_shapes = labelme_files or coco or ((yolo := find_settings(root)) and yolo.suffix != ".txt")
    # A PNG beside a JPEG is another photo, if shapes label them and nothing names a mask's ids.
    photo_files, mask_files = _photos_and_masks(
        root, images, beside=bool(class_file(root)) or not has_shapes
    )
    if mask_files and labelme_files:
        raise FacadeError(
            f"{root}: holds both masks ({min(mask_files)}) and LabelMe files "
            f"({min(labelme_files)}); keep one kind"
        )
    if labelme_files or not (mask_files or has_shapes):
        # So that one without shapes is named. Beside other labels, a photo's JSON may be anything.
        named = {_place(root, path) for path in photo_files}
        labelme_files |= {path for path in is_drawn if _place(root, path) in named}
    if not (mask_files or labelme_files):
        return None
    if not (photo_files or mask_files):
        return _without_photos(root, sorted(labelme_files))

    photos = _photos_by_place(root, photo_files)
    masks, labelme = (_by_place(root, sorted(x), photos) for x in (mask_files, labelme_files))
    everything = photos | masks | labelme
    _check_parts(root, everything)
    stems = _stems(everything)

    def by_stem(files: dict[_Place, Path]) -> dict[str, Path]:
        return {stems[place]: path for place, path in files.items()}

    part_of = {stem: place.part for place, stem in stems.items() if place.part}
    part_of = part_of or parts_by_folder(root, by_stem(everything))
    return UserFiles(by_stem(photos), by_stem(masks), by_stem(labelme), part_of)


def _exported(folders: dict[Path, Path], is_listed: bool) -> UserFiles:
    """As Pascal VOC or CamVid keeps them. `folders` gives each folder of masks its photos'."""
    files = UserFiles({}, {}, {}, {})
    for labels, folder in folders.items():
        photos = _photos_by_place(folder, list(images_under(folder)))
        masks = _by_place(labels, images_under(labels), photos)
        for at, pair in pair_files(photos, masks, photos if is_listed else ()).items():
            stem = f"{folder.name}/{at}" if str(at) in files.masks else str(at)
            files.photos[stem], files.masks[stem] = pair
            files.part_of[stem] = part_named(folder.name) or "train"
    return files


def _without_photos(root: Path, files: list[Path]) -> UserFiles:
    """As in a survey's labelme/, whose subfolders mirror the photos' and may be called anything."""
    part_of = parts_by_folder(root, {path: path for path in files})
    places = {path: _place(root, path) for path in files}
    is_uniform = len({at.part is None for at in places.values()}) == 1
    if not is_uniform or len(set(places.values())) < len(files):
        places = {path: _Place(None, _name(root, path)) for path in files}
    stems = _stems(places.values())
    by_stem = {stems[place]: path for path, place in places.items()}
    return UserFiles({}, {}, by_stem, {stem: part_of[path] for stem, path in by_stem.items()})


def _photos_and_masks(
    root: Path, images: list[Path], beside: bool
) -> tuple[list[Path], list[Path]]:
    """A mask is in a folder of labels, or a PNG `beside` its photo. Other results are neither."""
    masks_beside = {path.with_name(f"{path.stem}{_MASK_ENDING}.png") for path in images}
    masks_beside |= {
        path.with_suffix(".png")
        for path in images
        if beside and path.suffix.lower() != ".png" and not _is_within(_PHOTO_FOLDERS, root, path)
    }
    photos, masks = [], []
    for path in images:
        lowered = path.with_suffix(path.suffix.lower())
        if lowered in masks_beside or _is_within(_LABEL_FOLDERS, root, path):
            masks.append(path)
        else:
            photos.append(path)
    return without_results(photos, "painted"), masks


def _is_within(folders: Container[str], root: Path, path: Path) -> bool:
    return any(name.casefold() in folders for name in path.relative_to(root).parent.parts)


def _name(root: Path, path: Path) -> str:
    # macOS spells accents in file names as separate characters.
    return unicodedata.normalize("NFC", path.relative_to(root).with_suffix("").as_posix())


def _place(root: Path, path: Path) -> _Place:
    *folders, stem = _name(root, path).split("/")
    folders = [x for x in folders if x.casefold() not in _PHOTO_FOLDERS | _LABEL_FOLDERS]
    part = part_named(folders[0]) if folders else None
    if part and (own := folders.pop(0).casefold()) in ("valid", "validation"):
        part = own
    return _Place(part, "/".join([*folders, stem]))


def _photos_by_place(root: Path, paths: Collection[Path]) -> dict[_Place, Path]:
    """a.jpg and a.png keep their extensions."""
    places = {path: _place(root, path) for path in paths}
    uses = Counter(places.values())
    photos: dict[_Place, Path] = {}
    for path, at in places.items():
        _put(photos, at if uses[at] == 1 else at._replace(name=at.name + path.suffix), path)
    return photos


def _by_place(root: Path, paths: Iterable[Path], photos: dict[_Place, Path]) -> dict[_Place, Path]:
    """Each label file takes its photo's place. A mask's name may end in `_mask`."""
    known = Names((f"{at}".removesuffix(x.suffix) + x.suffix, at) for at, x in photos.items())
    files: dict[_Place, Path] = {}
    for path in paths:
        place = _place(root, path)
        readings = [place, place._replace(name=place.name.removesuffix(_MASK_ENDING))]
        found = (at if at in photos else known.find(str(at), path, whole=True) for at in readings)
        with noting_fault():
            if path.suffix.lower() == ".json":  # Its imagePath settles any doubt.
                with suppress(FacadeError):
                    place = next(found) or place
            else:
                place = next(filter(None, found), readings[1])
            _put(files, place, path)
    return files


def _put(files: dict[_Place, Path], place: _Place, path: Path) -> None:
    if files.setdefault(place, path) != path:
        raise FacadeError(f"{files[place]} and {path} have the same stem; rename or remove one")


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
    return {at: at.name if uses[at.name] == 1 else str(at) for at in places}
