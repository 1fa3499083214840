"""Any folder of photos with COCO files, whose shapes are polygons, boxes or run lengths."""

import json
import re
import sqlite3
import threading
import unicodedata
import weakref
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from facade_jax.data.classes import checked_classes
from facade_jax.data.datasets.dataset import Dataset, name_some
from facade_jax.data.datasets.faults import refuse, sound
from facade_jax.data.datasets.folders import check_same_size, check_stored_size, json_files
from facade_jax.data.datasets.polygons import (
    Outline,
    Shape,
    Stencil,
    check_counts,
    painted_example,
    rectangle,
    with_background,
)
from facade_jax.data.example import Example
from facade_jax.data.photos import images_under, read_photo
from facade_jax.errors import FacadeError
from facade_jax.progress import say
from facade_jax.vocabulary import class_key

_KEY = re.compile(rb'"(info|licenses|images|annotations|categories)"\s*:\s*[\[{]')
_PART = re.compile(r"(?<![a-z])(train|val|test)(?:ing|id|idation)?(?![a-z])")


class _Photo(NamedTuple):
    path: Path
    file: Path
    key: str
    """Of its annotations, in the store."""
    shape: tuple[int, int]
    part: str


def is_coco(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096)
    return bool(_KEY.search(start)) and b'"shapes"' not in start and b'"imagePath"' not in start


def open_coco(root: Path) -> Dataset:
    files = {x: names for x in json_files(root) if is_coco(x) and (names := _categories(x))}
    if not files:
        raise FacadeError(f"{root}: found no COCO file with categories")
    store = _Store()
    used = dict.fromkeys(name for file, names in files.items() for name in store.add(file, names))
    if not used:
        raise FacadeError(f"{min(files)}: holds no annotations")
    classes = with_background(checked_classes(list(used), min(files)))
    photos = _annotated(_photos(root, list(files)), store)

    def shapes(stem: str) -> list[Shape]:
        photo = photos[stem]
        with _reading(photo.file, f", for {photo.path.name}"):
            found = [
                x
                for name, own in store.get(photo.key)
                for x in _shapes(own, classes.index(name), photo)
            ]
        corners = [x.points for x in found if isinstance(x, Outline)]
        if corners and np.concatenate(corners).max() <= 1:
            raise FacadeError(
                f"{photo.file}, for {photo.path.name}: COCO counts pixels, not fractions"
            )
        return check_counts(found, f"{photo.file}, for {photo.path.name}")

    def check(stem: str) -> None:
        check_stored_size(photos[stem].path, photos[stem].file, photos[stem].shape)
        shapes(stem)

    def read_example(stem: str) -> Example:
        path, file, _, shape, _ = photos[stem]
        photo = read_photo(path)
        check_same_size(path, photo.shape, file, shape)
        with _reading(file, f", for {path.name}"):
            return painted_example(photo, shapes(stem), classes)

    stems, parts = sound(photos, check), defaultdict(list)
    for stem in stems:
        parts[photos[stem].part].append(stem)
    photo_files = {stem: photos[stem].path for stem in stems}
    own_parts = {part: tuple(members) for part, members in parts.items()}
    return Dataset("coco", classes, stems, read_example, None, own_parts, photo_files)


class _Store:
    """The annotations by photo, in a temporary file, since one JSON file may hold millions."""

    def __init__(self) -> None:
        self._base, self._lock = sqlite3.connect("", check_same_thread=False), threading.Lock()
        weakref.finalize(self, self._base.close)
        self._base.executescript("CREATE TABLE t (photo, name, json); CREATE INDEX i ON t (photo)")

    def add(self, file: Path, names: dict[str, str]) -> list[str]:
        """Returns the names that are used. Exports often list their project as a category."""
        used = set()
        with _reading(file):
            ids = Counter(str(own["id"]) for own in _items(file, "images"))
            if repeated := [name for name, count in ids.items() if count > 1]:
                raise ValueError(f"several images have the id {name_some(repeated)}")
            for own in _items(file, "annotations"):
                if (category := str(own["category_id"])) not in names:
                    raise ValueError(f"category {category} is not listed")
                if str(own["image_id"]) not in ids:
                    raise ValueError(f"image {own['image_id']} is annotated, but not listed")
                used.add(category)
                shape = json.dumps([own.get("segmentation"), own.get("bbox")])
                row = _key(file, own["image_id"]), names[category], shape
                self._base.execute("INSERT INTO t VALUES (?, ?, ?)", row)
        return [name for category, name in names.items() if category in used]

    def keys(self) -> set[str]:
        return {key for (key,) in self._base.execute("SELECT DISTINCT photo FROM t")}

    def get(self, key: str) -> list[tuple[str, Any]]:
        with self._lock:
            rows = self._base.execute("SELECT name, json FROM t WHERE photo = ?", [key]).fetchall()
        return [(name, json.loads(text)) for name, text in rows]


@contextmanager
def _reading(file: Path, place: str = "") -> Iterator[None]:
    import ijson

    try:
        yield
    except (
        ijson.JSONError,
        KeyError,
        TypeError,
        ValueError,
        AttributeError,
        OverflowError,
    ) as error:
        reason = f"no {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        raise FacadeError(f"{file}{place}: not valid COCO ({reason})") from error


def _items(file: Path, key: str) -> Iterator[dict[str, Any]]:
    import ijson

    with file.open("rb") as stream:
        stream.seek(stream.read(256).index(b"{"))  # Past a byte-order mark.
        yield from ijson.items(stream, f"{key}.item", use_float=True)


def _categories(file: Path) -> dict[str, str]:
    with _reading(file):
        return {str(own["id"]): class_key(own["name"]) for own in _items(file, "categories")}


def _photos(root: Path, files: Sequence[Path]) -> dict[str, _Photo]:
    by_name = defaultdict(list)
    for image in images_under(root):
        by_name[_steps(image.name)[0]].append(image)
    photos: dict[str, _Photo] = {}
    missing = []
    for file in files:
        part = _part(file.relative_to(root)) or "train"
        with _reading(file):
            for own in _items(file, "images"):
                steps = _steps(own["file_name"])
                if not (path := _best(by_name[steps[-1]], steps, file, root)):
                    missing.append(Path(f"{own['file_name']} of {file}"))
                    continue
                stem = path.stem if path.stem not in photos else path.relative_to(root).as_posix()
                if stem in photos or (path.stem in photos and photos[path.stem].path == path):
                    raise FacadeError(
                        f"{file}: {path} is already listed; each photo needs one entry"
                    )
                photos[stem] = _Photo(path, file, _key(file, own["id"]), _size(own, file), part)
    refuse("no photo for", missing)
    return photos


def _key(file: Path, image_id: object) -> str:
    return ascii((str(file), str(image_id)))


def _size(image: dict[str, Any], file: Path) -> tuple[int, int]:
    if not (image.get("height") and image.get("width")):
        raise FacadeError(f"{file}: gives no width and height for {image['file_name']}")
    return int(image["height"]), int(image["width"])


def _annotated(photos: dict[str, _Photo], store: _Store) -> dict[str, _Photo]:
    """A facade with no annotation has not been labelled yet, and is no background."""
    keys = store.keys()
    if lone := [photo.path for photo in photos.values() if photo.key not in keys]:
        say(f"Left out, with no annotations: {name_some(lone)}")
    return {stem: photo for stem, photo in photos.items() if photo.key in keys}


def _best(paths: Sequence[Path], written: Sequence[str], file: Path, root: Path) -> Path | None:
    """The one that shares most of the written path, which may be another machine's."""
    if len(paths) < 2:
        return next(iter(paths), None)

    def fit(path: Path) -> tuple[int, bool, bool]:
        own = _steps(str(path))
        shared = sum(own[-n:] == written[-n:] for n in range(1, len(written) + 1))
        is_same_part = _part(path.parent.relative_to(root)) == _part(file.relative_to(root))
        return shared, path.is_relative_to(file.parent), is_same_part

    *_, second, first = sorted(paths, key=fit)
    if fit(first) == fit(second):
        raise FacadeError(f"{file}: {'/'.join(written)} may be {first} or {second}")
    return first


def _steps(path: str) -> tuple[str, ...]:
    return PureWindowsPath(unicodedata.normalize("NFC", path)).parts or ("",)


def _part(path: Path) -> str | None:
    return match[1] if (match := _PART.search(path.as_posix().casefold())) else None


def _shapes(annotation: Any, label: int, photo: _Photo) -> list[Shape]:
    segmentation, box = annotation
    if isinstance(segmentation, dict):
        from pycocotools import mask as run_lengths

        if tuple(segmentation["size"]) != photo.shape:
            raise ValueError(f"a mask's size is {segmentation['size']}, not {list(photo.shape)}")
        if isinstance(segmentation["counts"], list):
            segmentation = run_lengths.frPyObjects(segmentation, *photo.shape)
        area = int(run_lengths.area(segmentation))
        return [Stencil(label, area, lambda: run_lengths.decode(segmentation).view(bool))]
    if segmentation:
        is_flat = not isinstance(segmentation[0], list)
        polygons = [
            np.array(x, float).reshape(-1, 2) for x in ([segmentation] if is_flat else segmentation)
        ]
    else:
        corner, size = np.array(box, float).reshape(2, 2)
        polygons = [rectangle(corner, corner + size)]
    return [Outline(label, points) for points in polygons if len(points) >= 3]
