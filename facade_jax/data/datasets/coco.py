"""Any folder of photos with COCO files, whose shapes are polygons, boxes or run lengths."""

import marshal
import re
import sqlite3
import threading
import weakref
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.faults import leave_out, noting_fault, refuse, sound
from facade_jax.data.datasets.folders import json_files
from facade_jax.data.datasets.names import Names
from facade_jax.data.datasets.parts import (
    grouped,
    part_mentioned,
    parts_by_folder,
    with_listed_parts,
)
from facade_jax.data.datasets.polygons import (
    CUT_NUMBER,
    Outline,
    Shape,
    Stencil,
    check_counts,
    drawn_size,
    painted_example,
    rectangle,
    with_background,
)
from facade_jax.data.example import Example
from facade_jax.errors import FacadeError, name_some
from facade_jax.files import expecting
from facade_jax.imaging.classes import checked_classes
from facade_jax.imaging.image_files import images_under, read_photo
from facade_jax.imaging.masks.files import check_same_size
from facade_jax.imaging.results import without_results
from facade_jax.vocabulary import class_key

_KEY = re.compile(rb'"(info|licenses|images|annotations|categories)"\s*:\s*[\[{]')
_END_OF_MAP, _END_OF_LIST = ("end_map", None), ("end_array", None)


class _File(NamedTuple):
    """All of a COCO file but its shapes."""

    path: Path
    images: list[tuple[str, str, tuple[int, int] | None]]
    """The id, the file name, and any height and width."""
    annotated: set[str]
    names: dict[str, str]
    """Of the categories in use, by id. Exports often list their project as a category."""


class _Photo(NamedTuple):
    path: Path
    file: _File
    id: str
    shape: tuple[int, int] | None


def is_coco(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096)
    return bool(_KEY.search(start)) and b'"shapes"' not in start and b'"imagePath"' not in start


def open_coco(root: Path) -> Dataset:
    store = _Store()
    files = [_read(path, store) for path in json_files(root) if is_coco(path)]
    if not (files := [file for file in files if file.images]):
        raise FacadeError(f"{root}: found no COCO file that lists images")
    if not (used := dict.fromkeys(name for file in files for name in file.names.values())):
        raise FacadeError(f"{files[0].path}: holds no annotations")
    classes = with_background(checked_classes(list(used), files[0].path))
    photos = _photos(root, files)

    def shapes(stem: str, size: tuple[int, int]) -> list[Shape]:
        path, file, image, _ = photos[stem]
        source = f"{file.path}, for {path.name}"
        with expecting("valid COCO", source):
            found = [
                shape
                for category, fields in store.get(file.path, image)
                for shape in _shapes(classes.index(file.names[category]), size, *fields)
            ]
        corners = [x.points for x in found if isinstance(x, Outline)]
        if corners and np.concatenate(corners).max() <= 1:
            raise FacadeError(f"{source}: COCO counts pixels, not fractions")
        return check_counts(found, source)

    def check(stem: str) -> None:
        path, file, _, shape = photos[stem]
        shapes(stem, drawn_size(path, file.path, shape))

    def read_example(stem: str) -> Example:
        path, file, _, shape = photos[stem]
        photo = read_photo(path)
        check_same_size(path, photo.shape, file.path, shape or photo.shape[:2])
        with expecting("valid COCO", f"{file.path}, for {path.name}"):
            return painted_example(photo, shapes(stem, photo.shape[:2]), classes)

    stems = sound(photos, check)
    photo_files = {stem: photos[stem].path for stem in stems}
    named = {x: part_mentioned(photos[x].file.path.relative_to(root)) for x in stems}
    part_of = {stem: part or "train" for stem, part in named.items()}
    if not any(named.values()):
        part_of = parts_by_folder(root, photo_files)
    parts = grouped(part_of, stems)
    dataset = Dataset("coco", classes, stems, read_example, None, parts, photo_files)
    return dataset if any(named.values()) else with_listed_parts(dataset, root)


class _Store:
    """The annotations by photo, in a temporary file, since one JSON file may hold millions."""

    def __init__(self) -> None:
        self._base, self._lock = sqlite3.connect("", check_same_thread=False), threading.Lock()
        weakref.finalize(self, self._base.close)
        self._base.executescript("CREATE TABLE t (photo, value); CREATE INDEX i ON t (photo)")

    def add(self, file: Path, image: str, value: Any) -> None:
        row = ascii((str(file), image)), marshal.dumps(value)
        self._base.execute("INSERT INTO t VALUES (?, ?)", row)

    def get(self, file: Path, image: str) -> list[Any]:
        key = ascii((str(file), image))
        with self._lock:
            rows = self._base.execute("SELECT value FROM t WHERE photo = ?", [key]).fetchall()
        return [marshal.loads(value) for (value,) in rows]


def _read(path: Path, store: _Store) -> _File:
    """In one pass, whatever the order of its lists."""
    images, names, annotated, used = [], {}, set(), set()
    with expecting("valid COCO", path):
        for key, own in _list_items(path):
            if key == "categories":
                names[str(own["id"])] = class_key(own["name"])
            elif key == "images":
                height, width = own.get("height"), own.get("width")
                shape = (int(height), int(width)) if height and width else None
                if not (isinstance(name := own["file_name"], str) and name.strip()):
                    raise ValueError(f"image {own['id']} has no file_name")
                images.append((str(own["id"]), name.strip(), shape))
            # A survey's share of its coco.json, for one photo, has no ids and is passed over.
            elif key == "annotations" and (names or images or "image_id" in own):
                image, category = str(own["image_id"]), str(own["category_id"])
                annotated.add(image)
                used.add(category)
                extras = own.get("attributes")
                rotation = extras.get("rotation") if isinstance(extras, dict) else None
                fields = own.get("segmentation"), own.get("bbox"), rotation
                store.add(path, image, (category, fields))
        ids = Counter(image for image, _, _ in images)
        if repeated := [image for image, count in ids.items() if count > 1]:
            raise ValueError(f"several images have the id {name_some(repeated)}")
        if images and (unknown := used - names.keys()):
            raise ValueError(f"category {min(unknown)} is not listed")
        if names and (unknown := annotated - ids.keys()):
            raise ValueError(f"image {min(unknown)} is annotated, but not listed")
    return _File(path, images, annotated, {x: name for x, name in names.items() if x in used})


def _list_items(path: Path) -> Iterator[tuple[str, Any]]:
    """Each item of each list at the top of the file, with that list's key."""
    import ijson

    def built(event: str, value: Any) -> Any:
        if event == "start_map":
            return {key: built(*next(events)) for _, key in iter(events.__next__, _END_OF_MAP)}
        return list(items()) if event == "start_array" else value

    def items() -> Iterator[Any]:
        for event, value in iter(events.__next__, _END_OF_LIST):
            yield value if event == "number" else built(event, value)

    with path.open("rb") as stream:
        stream.seek(stream.read(256).index(b"{"))  # Past a byte-order mark.
        events = iter(ijson.basic_parse(stream, use_float=True))
        try:
            next(events)
            for _, key in iter(events.__next__, _END_OF_MAP):
                event, value = next(events)
                if event == "start_array":
                    yield from ((key, item) for item in items())
                else:
                    built(event, value)
            next(events, None)  # Anything more is an error.
        except ijson.JSONError as error:
            # The second line quotes the place.
            raise ValueError(" ".join(" ".join(str(error).splitlines()[:2]).split())) from error


def _photos(root: Path, files: Sequence[_File]) -> dict[str, _Photo]:
    unlisted = dict.fromkeys(images_under(root))
    at_hand = Names((path.relative_to(root), path) for path in unlisted)
    photos: dict[str, _Photo] = {}
    missing, bare = [], []
    for file in files:
        part = part_mentioned(file.path.relative_to(root))

        def nearness(path: Path, folder: Path = file.path.parent, part: Any = part) -> Any:
            own_part = part_mentioned(path.parent.relative_to(root))
            return path.is_relative_to(folder), own_part == part

        for image, name, shape in file.images:
            with noting_fault():
                if not (path := at_hand.find(name, file.path, prefer=nearness)):
                    missing.append(f"{name} of {file.path}")
                    continue
                if path not in unlisted:
                    raise FacadeError(
                        f"{file.path}: {path} is already listed; each photo needs one entry"
                    )
                del unlisted[path]
                if image in file.annotated:
                    stem = path.relative_to(root).as_posix() if path.stem in photos else path.stem
                    photos[stem] = _Photo(path, file, image, shape)
                else:  # It has not been labelled yet, and is no background.
                    bare.append(path)
    refuse("no photo for", missing)
    leave_out("with no annotations", bare)
    leave_out("in no COCO file", without_results(unlisted))
    return photos


def _shapes(
    label: int, size: tuple[int, int], segmentation: Any, box: Any, rotation: Any
) -> list[Shape]:
    if isinstance(segmentation, dict) and segmentation.get("counts"):
        return [_stencil(label, size, segmentation)]
    lists = [] if isinstance(segmentation, dict) else segmentation or []
    if lists and not isinstance(lists[0], list):
        lists = [lists]
    numbers, box = [np.array(x, float) for x in lists], np.array(box or [], float)
    if not all(np.isfinite(x).all() for x in numbers):
        raise ValueError("a polygon holds null in place of a number")
    if any(x.size % 2 for x in numbers):
        raise ValueError(f"a polygon must be pairs of numbers; {CUT_NUMBER}")
    polygons = [x.reshape(-1, 2) for x in numbers if x.size >= 6]
    # A polygon does not show that its numbers were cut, but its box does.
    if box.size > 4 and not (polygons and (box % 1).any()):
        raise ValueError(f"a bbox has {box.size} numbers, not 4; {CUT_NUMBER}")
    if polygons or (numbers and not box.size):
        return [Outline(label, points) for points in polygons]
    if box.size < 4 or not np.isfinite(box).all():
        raise ValueError("an annotation has neither a segmentation nor a bbox of 4 numbers")
    corner, sides = box.reshape(2, 2)
    points = rectangle(corner, corner + sides)
    if rotation:  # CVAT's: in degrees, clockwise about the centre.
        angle, centre = np.radians(float(rotation)), corner + sides / 2
        cos, sin = np.cos(angle), np.sin(angle)
        points = centre + (points - centre) @ [[cos, sin], [-sin, cos]]
    return [Outline(label, points)]


def _stencil(label: int, size: tuple[int, int], runs: Any) -> Stencil:
    from pycocotools import mask as run_lengths

    if tuple(runs["size"]) != size:
        raise ValueError(f"a mask's size is {runs['size']}, not {list(size)}")
    if isinstance(runs["counts"], list):
        runs = run_lengths.frPyObjects(runs, *size)
    return Stencil(label, int(run_lengths.area(runs)), lambda: run_lengths.decode(runs).view(bool))
