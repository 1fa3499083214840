"""Any folder of YOLO polygons with a data.yaml, such as HSLU's street photos."""

import dataclasses
import itertools
import re
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.faults import leave_out, noting_fault, refuse, sound
from facade_jax.data.datasets.folders import files_by_stem, locate
from facade_jax.data.datasets.names import Names
from facade_jax.data.datasets.parts import (
    grouped,
    listed_names,
    part_mentioned,
    part_named,
    parts_by_folder,
    parts_by_list,
    with_listed_parts,
)
from facade_jax.data.datasets.polygons import (
    CUT_NUMBER,
    Outline,
    check_counts,
    painted_example,
    rectangle,
    with_background,
)
from facade_jax.data.example import Example
from facade_jax.errors import FacadeError, name_some
from facade_jax.imaging.classes import checked_classes
from facade_jax.imaging.image_files import PHOTO_SUFFIXES, images_under, is_clutter, read_photo
from facade_jax.imaging.results import without_results
from facade_jax.progress import warn
from facade_jax.text import read_text

HSLU_CLASSES = (
    "balcony-fence",
    "car",
    "facade",
    "fence",
    "non-building-infrastructure",
    "shop",
    "street",
    "traffic-infrastructure",
    "vegetation",
    "window",
    "background",
)

MAX_MEGABYTES = 8
"""Of a label file."""
_SETTINGS = ("data.y*ml", "dataset.y*ml", "*.y*ml", "obj.data")
_NAME_LISTS = ("classes.txt", "obj.names", "labels/classes.txt", "*/_darknet.labels")


def open_hslu(root: Path) -> Dataset:
    in_repository = "YOLOv8/building-facade-segmentation-instance-1"
    dataset = open_yolo(locate(root, ["data.yaml"], [in_repository, "hslu"]))
    return dataclasses.replace(dataset, name="hslu")


def open_yolo(root: Path) -> Dataset:
    if not (settings_file := find_settings(root)):
        raise FacadeError(f"{root}: expected data.yaml, obj.data or classes.txt in this folder")
    settings = _read_settings(settings_file)
    names = _class_names(settings, settings_file)
    classes = with_background(names)
    lists = _declared_photos(settings, settings_file)
    photos, part_of = _stems_and_parts(lists or _all_photos(root))
    labels = _label_files(photos, part_of)

    def outlines(stem: str) -> list[Outline]:
        return read_outlines(file, len(names)) if (file := labels[stem]) else []

    def read_example(stem: str) -> Example:
        photo = read_photo(photos[stem])
        size = photo.shape[1::-1]
        scaled = [Outline(label, points * size) for label, points in outlines(stem)]
        return painted_example(photo, scaled, classes)

    stems = sound(labels, outlines)
    parts = grouped(part_of, stems)
    dataset = Dataset("yolo", classes, stems, read_example, None, parts, photos)
    return dataset if lists else with_listed_parts(dataset, root)


def find_settings(root: Path) -> Path | None:
    """Ultralytics' YAML or Darknet's obj.data; or else a list of names, as Label Studio writes."""
    for pattern in (*_SETTINGS, *_NAME_LISTS):
        found = [x for x in sorted(root.glob(pattern)) if x.is_file() and not is_clutter(x.name)]
        if pattern == "*.y*ml":
            found = [x for x in found if re.search(r"^names\s*:", read_text(x), re.MULTILINE)]
            if len(found) > 1:
                raise FacadeError(f"{name_some(found)} each describe a dataset; call one data.yaml")
        if found:
            return found[0]
    return None


def read_outlines(path: Path, class_count: int) -> list[Outline]:
    """A label file's polygons and boxes, in fractions of the photo's width and height."""
    lines = enumerate(read_text(path, MAX_MEGABYTES).splitlines(), start=1)
    rows = {number: line.split() for number, line in lines if line.strip()}
    # A model's predictions end in their confidence. On only some lines, a number has been lost.
    has_confidence = all(len(row) % 2 == 0 for row in rows.values())
    outlines = []
    for number, row in rows.items():
        try:
            outlines.append(_outline(row, class_count, has_confidence))
        except ValueError as error:
            raise FacadeError(f"{path}, line {number}: {error}") from error
    return check_counts(outlines, path)


def _outline(row: list[str], class_count: int, has_confidence: bool) -> Outline:
    if len(row) < 5 or (len(row) % 2 == 0 and not has_confidence):
        raise ValueError("expected a class and then pairs of x and y, with spaces between them")
    # Spaces part the numbers, so a comma within one is its decimal point.
    values = np.array([word.rstrip(",").replace(",", ".") for word in row], float)
    if not (values[0].is_integer() and 0 <= values[0] < class_count):
        raise ValueError(f"class {values[0]:g} is not among the names' 0 to {class_count - 1}")
    if not (np.abs(values[1:] - 0.5) <= 1).all():  # Annotators do overshoot the edge a little.
        raise ValueError(f"coordinates must be fractions of the photo, not pixels; or {CUT_NUMBER}")
    points = values[1 : len(values) - has_confidence].reshape(-1, 2)
    if len(points) == 2:  # a box: its centre and size
        points = rectangle(points[0] - points[1] / 2, points[0] + points[1] / 2)
    return Outline(int(values[0]), points)


def _read_settings(path: Path) -> dict[str, Any]:
    import yaml

    if path.suffix == ".data":
        pairs = (line.partition("=") for line in listed_names(path) if not line.startswith("#"))
        settings = {key.strip(): value.strip() for key, _, value in pairs}
    elif path.suffix not in (".yaml", ".yml"):
        return {"names": path.name}
    else:
        try:
            # BaseLoader keeps every value as text, so a class may be called "no" or "1".
            settings = yaml.load(read_text(path), yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise FacadeError(f"{path}: not valid YAML ({' '.join(str(error).split())})") from error
    if not isinstance(settings, dict) or "names" not in settings:
        raise FacadeError(f"{path}: expected the key names")
    if "kpt_shape" in settings:
        raise FacadeError(f"{path}: its labels are keypoints; export polygons or boxes")
    return settings


def _class_names(settings: dict[str, Any], path: Path) -> tuple[str, ...]:
    names = settings["names"]
    if isinstance(names, str) and (file := _find(names, "", path.parent)) and file.is_file():
        names, path = listed_names(file), file
    elif isinstance(names, dict):
        ids = [str(index) for index in range(len(names))]
        if set(names) != set(ids):
            raise FacadeError(f"{path}: names must be numbered from 0, without gaps")
        names = [names[index] for index in ids]
    return checked_classes(names, path)


_Lists = list[tuple[str, dict[Path, str]]]
"""Some photos of a part, each with the stem that it would like."""


def _declared_photos(settings: dict[str, Any], path: Path) -> _Lists:
    root, lists = path.parent, []
    for key, value in settings.items():
        for written in map(str, value if isinstance(value, list) else [value]):
            # CVAT's keys are whatever its user called the subsets.
            is_list = written.endswith(".txt") and key != "names"
            part = part_mentioned(Path(key)) or "train" if is_list else part_named(key)
            if not part or written in ("", "null", "~"):
                continue
            found = _find(written, str(settings.get("path", "")), root)
            if is_list and not found:
                found = _find(f"images/{PureWindowsPath(written).stem}", "", root)
            if found:
                lists.append((part, _listed(found, root) if found.is_file() else _within(found)))
            elif part != "test":  # Exports often list a test folder that they do not hold.
                raise FacadeError(f"{path}: found no folder or list for {key}: {written}")
    if lists:
        used = {photo.resolve() for _, photos in lists for photo in photos}
        others = [x for x in _within(root, whole=True) if x.resolve() not in used]
        leave_out(f"in no part of {path.name}", others)
    return lists


def _all_photos(root: Path) -> _Lists:
    part_of = parts_by_folder(root, {photo: photo for photo in _within(root)})
    return [(part, {photo: _short_name(photo, root)}) for photo, part in part_of.items()]


def _find(written: str, base: str, root: Path) -> Path | None:
    """The longest ending of the path that exists under `root`: it may be another machine's."""
    path = PureWindowsPath(base, written)
    steps = [step for step in path.parts if step not in (path.anchor, "..")]
    endings = [root.joinpath(*steps[start:]) for start in range(len(steps))]
    return next((x for x in (*endings, root / path.as_posix()) if x.exists()), None)


def _within(folder: Path, whole: bool = False) -> dict[Path, str]:
    if (folder / "images").is_dir() and not whole:
        folder /= "images"
    photos = without_results(images_under(folder), "painted")
    return {path: path.relative_to(folder).with_suffix("").as_posix() for path in photos}


def _listed(file: Path, root: Path) -> dict[Path, str]:
    at_hand = Names((path.relative_to(root), path) for path in images_under(root))
    part, photos, missing = part_mentioned(Path(file.name)), [], []

    def is_of_part(path: Path) -> bool:
        return part_mentioned(path.parent.relative_to(root)) == part

    for name in listed_names(file):
        with noting_fault():
            given = file.parent / PureWindowsPath(name).as_posix()
            is_outside = name.startswith("..") and given.is_file()
            photo = None if is_outside else at_hand.find(name, file, prefer=is_of_part)
            if photo or given.is_file():
                photos.append(photo or given)
            else:
                missing.append(name)
    refuse(f"{file}: no photo for", missing)
    return {photo: _short_name(photo, root) for photo in photos}


def _short_name(photo: Path, root: Path) -> str:
    """Its path below the folders that only say what it is, such as images/train."""
    folders = photo.parent.relative_to(root).parts if photo.is_relative_to(root) else ()
    own = itertools.takewhile(
        lambda x: not (re.fullmatch(r"\.\.|images|obj_.+_data", x) or part_named(x)), folders[::-1]
    )
    return "/".join([*reversed(list(own)), photo.stem])


def _stems_and_parts(lists: _Lists) -> tuple[dict[str, Path], dict[str, str]]:
    real = {photo: photo.parent.resolve() / photo.name for _, own in lists for photo in own}
    parts = parts_by_list((part, [real[photo] for photo in own]) for part, own in lists)
    photos, part_of = {}, {}
    for part, own in sorted(lists, key=lambda x: ("train", "val", "test").index(x[0])):
        for photo, stem in own.items():
            if parts.get(real[photo]) == part:
                del parts[real[photo]]
                name = "valid" if part == "val" else part
                while stem in photos:
                    stem = f"{name}/{stem}"
                photos[stem], part_of[stem] = photo, name
    return photos, part_of


def _label_files(photos: dict[str, Path], part_of: dict[str, str]) -> dict[str, Path | None]:
    """None is a photo of background. A whole part without label files has lost them instead."""
    label_of: dict[Path, Path] = {}
    for folder in dict.fromkeys(photo.parent for photo in photos.values()):
        label_of |= _labels_in(folder)
    labelled = {part_of[stem] for stem, photo in photos.items() if photo in label_of}
    refuse("no labels for", [photos[x] for x, part in part_of.items() if part not in labelled])
    labels = {x: label_of.get(photo) for x, photo in photos.items() if part_of[x] in labelled}
    if bare := [photos[stem] for stem, file in labels.items() if not file]:
        warn(f"Taken for background, with no label file: {name_some(bare)}")
    return labels


def _labels_in(folder: Path) -> dict[Path, Path]:
    """The label file of each photo in the folder that has one."""
    photos = [x for x in sorted(folder.iterdir()) if x.suffix.lower() in PHOTO_SUFFIXES]
    at_hand = Names((photo.name, photo) for photo in photos)
    by_stem = {photo.stem: photo for photo in photos}
    label_of: dict[Path, Path] = {}
    for stem, file in files_by_stem(_labels_folder(folder), {".txt"}).items():
        with noting_fault():
            # A photo may be called a.jpg.jpg, and its labels a.jpg.txt.
            photo = at_hand.find(stem, file) or by_stem.get(stem)
            if photo and label_of.setdefault(photo, file) != file:
                raise FacadeError(f"{label_of[photo]} and {file} both label {photo}; remove one")
            if not (photo or part_named(stem) or re.match("classes|readme|licen", stem.lower())):
                raise FacadeError(f"no photo for {file}")
    return label_of


def _labels_folder(photos: Path) -> Path:
    """labels/train for images/train, and so on at any depth; or else the photos' own folder."""
    for above in (photos, *photos.parents):
        if above.name.casefold() in ("images", "jpegimages", "photos"):
            for name in ("labels", "Labels"):
                if (folder := above.with_name(name) / photos.relative_to(above)).is_dir():
                    return folder
    return photos
