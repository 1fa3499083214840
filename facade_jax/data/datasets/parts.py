"""The split that a dataset declares, by the names of its folders or in lists of photos."""

import dataclasses
import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePath, PureWindowsPath

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.datasets.faults import leave_out, refuse
from facade_jax.data.datasets.names import Names
from facade_jax.imaging.image_files import images_under, is_clutter
from facade_jax.progress import warn
from facade_jax.text import read_text

_WORD = "(train|val|test)(?:ing|id|idation)?"
_ORDER = ("train", "val", "valid", "validation", "test")


def part_named(name: str) -> str | None:
    """The part, train, val or test, that a folder or a list is called after, as in val2017."""
    match = re.fullmatch(rf"{_WORD}(\d{{4}}|[-_ ]?set)?", name.casefold())
    return match[1] if match else None


def part_mentioned(path: PurePath) -> str | None:
    """The last that is a word of the path, as in annotations/instances_val.json."""
    words = re.findall(rf"(?<![a-z]){_WORD}(?![a-z])", path.as_posix().casefold())
    return words[-1] if words else None


def grouped(part_of: Mapping[str, str], stems: Iterable[str]) -> dict[str, tuple[str, ...]]:
    members = defaultdict(list)
    for stem in stems:
        members[part_of[stem]].append(stem)
    return {part: tuple(members[part]) for part in _ORDER if part in members}


def parts_by_folder[T](root: Path, files: Mapping[T, Path]) -> dict[T, str]:
    """Folders are parts if they divide all files. Otherwise test/ is a folder like any other."""
    found = {
        key: next(filter(None, map(part_named, path.relative_to(root).parent.parts)), "")
        for key, path in files.items()
    }
    if all(found.values()) and "train" in found.values():
        return found
    if held := [files[key] for key, part in found.items() if part in ("val", "test")]:
        warn(
            f"{min(held).parent} is not held out. For that, let train/ and val/ or test/ hold "
            "every photo, or list the photos in val.txt or test.txt."
        )
    return dict.fromkeys(files, "train")


def parts_by_list[T](lists: Iterable[tuple[str, Collection[T]]]) -> dict[T, str]:
    """One part for each photo, so that none is both trained and tested on.

    The shortest list that holds it decides: test.txt may pick photos out of the training folder.
    """
    part_of: dict[T, str] = {}
    for part, members in sorted(lists, key=lambda x: (len(x[1]), _ORDER.index(x[0]))):
        for member in members:
            part_of.setdefault(member, part)
    return part_of


def listed_names(path: Path) -> list[str]:
    lines = (line.strip().strip('"') for line in read_text(path).splitlines())
    return [line for line in lines if line]


def stems_named(
    dataset: Dataset, names: Iterable[str], source: Path, part: str = ""
) -> dict[str, str | None]:
    """The stem that each line means: a stem, a file name, a path, or a photo's and its mask's."""
    files = ((path, stem) for stem, path in dataset.photo_files.items() if stem in dataset)
    known = Names([*((stem, stem) for stem in dataset.stems), *files])
    own = {x for name, stems in dataset.parts.items() if part_named(name) == part for x in stems}

    def find(name: str) -> str | None:
        return known.find(re.sub(r"\.(txt|json)$", "", name), source, prefer=own.__contains__)

    def stem_of(line: str) -> str | None:
        if line in dataset and not own:
            return line
        photo, *others = line.split()
        # Were the others not its labels, a second photo would silently be left to train on.
        stems = {PureWindowsPath(x).stem.removesuffix("_mask") for x in (photo, *others)}
        if others and len(stems) == 1:
            return find(photo) or find(line)
        is_two_photos = re.search(r"\.[a-zA-Z]{3,4}\s.*[/\\]", line)
        return None if is_two_photos else find(line)

    return {name: stem_of(name) for name in names}


def with_listed_parts(dataset: Dataset, root: Path) -> Dataset:
    """The dataset, split as its train.txt, val.txt and test.txt or Pascal VOC's ImageSets say."""
    files = sorted(x for x in root.glob("ImageSets/Segmentation/*.txt") if not is_clutter(x.name))
    files = files or [
        path
        for folder in (".", "splits", "ImageSets")
        for path in sorted((root / folder).glob("*.txt"))
        if part_named(path.stem) and path.stem not in dataset  # That would be a YOLO label.
    ]
    if not files:
        return dataset
    at_hand = Names((path, True) for path in images_under(root))
    lists = []
    for file in files:
        part = part_mentioned(PurePath(file.name)) or "train"
        stems = stems_named(dataset, listed_names(file), file, part)
        if not stems:
            warn(f"{file} lists no photos")
        has_photo = {name: at_hand.find(name, file) for name, stem in stems.items() if not stem}
        refuse(f"{file}: no photo for", [name for name in has_photo if not has_photo[name]])
        bare = [name for name in has_photo if has_photo[name]]
        leave_out(f"in {file.name} but with no sound labels", bare)
        lists.append((part, set(filter(None, stems.values()))))
    part_of = parts_by_list(lists)
    if all(part != "train" for part, _ in lists):
        own = {x: part_named(part) or part for part, xs in dataset.parts.items() for x in xs}
        part_of = own | part_of
    leave_out("in no list of the split", [x for x in dataset.stems if x not in part_of])
    kept = dataset.subset(stem for stem in dataset.stems if stem in part_of)
    return dataclasses.replace(kept, parts=grouped(part_of, kept.stems))


def shuffled(stems: Iterable[str], seed: int | str) -> list[str]:
    """The stems in an order that depends on their text and the seed, and on no library."""
    return sorted(stems, key=lambda stem: hashlib.sha256(os.fsencode(f"{seed}:{stem}")).digest())
