"""Any folder of YOLO polygons with a data.yaml, such as HSLU's street photos."""

import dataclasses
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import yaml

from facade_jax.data.classes import checked_classes
from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.faults import sound
from facade_jax.data.datasets.folders import Pairs, files_by_stem, locate, pair_files
from facade_jax.data.datasets.polygons import (
    Outline,
    check_counts,
    painted_example,
    rectangle,
    with_background,
)
from facade_jax.data.example import Example
from facade_jax.data.photos import read_photo
from facade_jax.data.text import read_text
from facade_jax.errors import FacadeError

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
_PART_OF_KEY = {"train": "train", "val": "valid", "valid": "valid", "test": "test"}


def open_hslu(root: Path) -> Dataset:
    in_repository = "YOLOv8/building-facade-segmentation-instance-1"
    dataset = open_yolo(locate(root, ["data.yaml"], [in_repository, "hslu"]))
    return dataclasses.replace(dataset, name="hslu")


def open_yolo(root: Path) -> Dataset:
    if not (settings_file := find_settings(root)):
        raise FacadeError(f"{root}: expected data.yaml in this folder")
    settings = _read_settings(settings_file)
    names = _class_names(settings, settings_file)
    classes = with_background(names)
    pairs, parts = _pairs_and_parts(settings, settings_file)

    def outlines(stem: str) -> list[Outline]:
        return read_outlines(pairs[stem][1], len(names))

    def read_example(stem: str) -> Example:
        photo = read_photo(pairs[stem][0])
        size = photo.shape[1::-1]
        scaled = [Outline(label, points * size) for label, points in outlines(stem)]
        return painted_example(photo, scaled, classes)

    photo_files = {stem: photo for stem, (photo, _) in pairs.items()}
    whole = Dataset("yolo", classes, tuple(pairs), read_example, None, parts, photo_files)
    return whole.subset(sound(pairs, outlines))


def find_settings(root: Path) -> Path | None:
    """Label Studio writes no YAML, but only a list of the names."""
    names = ("data.yaml", "data.yml", "dataset.yaml", "dataset.yml", "classes.txt")
    return next((root / name for name in names if (root / name).is_file()), None)


def read_outlines(path: Path, class_count: int) -> list[Outline]:
    """A label file's polygons and boxes, in fractions of the photo's width and height."""
    outlines = []
    for number, line in enumerate(read_text(path, MAX_MEGABYTES).splitlines(), start=1):
        if line.strip():
            try:
                outlines.append(_outline(np.array(line.split(), float), class_count))
            except ValueError as error:
                raise FacadeError(f"{path}, line {number}: {error}") from error
    return check_counts(outlines, path)


def _outline(values: np.ndarray, class_count: int) -> Outline:
    label, coordinates = values[0], values[1:]
    if not (label.is_integer() and 0 <= label < class_count):
        raise ValueError(f"class {label:g} is not among data.yaml's 0 to {class_count - 1}")
    if len(coordinates) % 2 or len(coordinates) < 4:
        raise ValueError("expected a class and then pairs of x and y")
    if not (np.abs(coordinates - 0.5) <= 1).all():  # Annotators do overshoot the edge a little.
        raise ValueError("coordinates must be fractions of the photo's size, from 0 to 1")
    points = coordinates.reshape(-1, 2)
    if len(points) == 2:  # a box: its centre and size
        points = rectangle(points[0] - points[1] / 2, points[0] + points[1] / 2)
    return Outline(int(label), points)


def _read_settings(path: Path) -> dict[str, Any]:
    if path.suffix == ".txt":
        return {"names": list(filter(str.strip, read_text(path).splitlines())), "train": "."}
    try:
        # BaseLoader keeps every value as text, so a class may be called "no" or "1".
        settings = yaml.load(read_text(path), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise FacadeError(f"{path}: not valid YAML ({' '.join(str(error).split())})") from error
    if not isinstance(settings, dict) or not {"names", "train"} <= settings.keys():
        raise FacadeError(f"{path}: expected the keys names and train")
    return settings


def _class_names(settings: dict[str, Any], path: Path) -> tuple[str, ...]:
    names = settings["names"]
    if isinstance(names, dict):
        ids = [str(index) for index in range(len(names))]
        if set(names) != set(ids):
            raise FacadeError(f"{path}: names must be numbered from 0, without gaps")
        names = [names[index] for index in ids]
    return checked_classes(names, path)


def _pairs_and_parts(
    settings: dict[str, Any], path: Path
) -> tuple[Pairs, dict[str, tuple[str, ...]]]:
    pairs: Pairs = {}
    parts: dict[str, list[str]] = {}
    for folder, part in _photo_folders(settings, path).items():
        labels = files_by_stem(_labels_folder(folder), {".txt"})
        labels.pop("classes", None)  # LabelImg's list of names
        for stem, pair in pair_files(files_by_stem(folder), labels).items():
            while stem in pairs:
                stem = f"{part}/{stem}"
            pairs[stem] = pair
            parts.setdefault(part, []).append(stem)
    return pairs, {part: tuple(stems) for part, stems in parts.items()}


def _photo_folders(settings: dict[str, Any], path: Path) -> dict[Path, str]:
    """Each folder's part. One listed twice keeps its first, so no training photo is tested on."""
    folders: dict[Path, str] = {}
    for key, part in _PART_OF_KEY.items():
        listed = settings.get(key, [])
        for written in listed if isinstance(listed, list) else [listed]:
            if written in ("", "null", "~"):
                continue
            if folder := _find_folder(str(written), str(settings.get("path", "")), path.parent):
                folders.setdefault(folder, part)
            elif key != "test":  # Exports often list a test folder that they do not hold.
                raise FacadeError(f"{path}: found no folder for {key}: {written}")
    return folders


def _find_folder(written: str, base: str, root: Path) -> Path | None:
    """The longest ending of the path that exists under `root`: it may be another machine's."""
    if written.endswith(".txt"):  # CVAT lists the photos of images/train in train.txt.
        written = f"images/{PureWindowsPath(written).stem}"
    path = PureWindowsPath(base, written)
    steps = [step for step in path.parts if step not in (path.anchor, "..")]
    endings = [root.joinpath(*steps[start:]) for start in range(len(steps))]
    for folder in (*endings, root / path.as_posix()):
        if folder.is_dir():
            return folder / "images" if (folder / "images").is_dir() else folder
    return None


def _labels_folder(photos: Path) -> Path:
    """labels/ for images/, labels/train for images/train, or else the photos' own folder."""
    if photos.name == "images":
        return photos.with_name("labels")
    if photos.parent.name == "images":
        return photos.parent.with_name("labels") / photos.name
    return photos
