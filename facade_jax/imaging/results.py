"""Reading the record that each output folder keeps, to tell our files from a user's own.

`jobs.runner.record` writes it. The reading lies this low since datasets must skip results too.
"""

import dataclasses
import functools
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from facade_jax.errors import FacadeError
from facade_jax.imaging import unrecorded

GENERATOR = "facade-jax"
RECORD, FORMAT_VERSION = Path(".facade-jax/record.jsonl"), 1
LAYOUT = ".layout.json"
CHECKED_LABELS = "checked/labelme/"
WHOLE_PHOTO = 0
"""In place of a facade's number."""
EXAMPLE_STREET = "example-street"
"""The job whose files are photos for the user to survey, and so no results."""


@dataclasses.dataclass
class Entry:
    """One command's files for one photo or, without a photo, those that cover the whole folder."""

    id: str
    job: str
    name: str = "{}"
    photo: str = ""
    """The way to it from the output folder."""
    within: str = ""
    """Its path within the folder that the user gave."""
    size: int = -1
    modified: int = 0
    digest: str = ""
    settings: Any = None
    """The model and its options. None until every file is in place."""
    given: dict[str, Any] = dataclasses.field(default_factory=dict)
    """What the files follow from, for this photo alone: its corners, say, or its mask's digest."""
    height: float | None = None
    facade_heights: dict[str, float] = dataclasses.field(default_factory=dict)
    """By the facade's number."""
    key: str = ""
    """By which the report's corrections know the photo."""
    fault: str = ""
    files: dict[str, str] = dataclasses.field(default_factory=dict)
    """Each one's digest, by its pattern: a path with {} for the name."""
    replaced: dict[str, str] = dataclasses.field(default_factory=dict)
    """The digests of the files before, which a kill may have left in their place."""
    set_aside: list[str] = dataclasses.field(default_factory=list)
    shelf: str = ""
    """The subfolder that holds the files, if their photo is gone."""
    moving_from: list[str] | None = None
    """The shelf and the name that some of the files may still have."""

    @property
    def heights(self) -> dict[int, float]:
        """All that were given, by the facade's number or WHOLE_PHOTO."""
        whole = {WHOLE_PHOTO: self.height} if self.height else {}
        return whole | {int(number): x for number, x in self.facade_heights.items()}

    def file(self, pattern: str) -> str:
        return self.shelf + pattern.replace("{}", self.name)

    def photo_from(self, folder: Path) -> Path:
        return Path(os.path.normpath(folder / self.photo))


class Result(NamedTuple):
    kind: str
    """mask, painted (an inpainted photo), layout, labels (for LabelMe) or other."""
    photo: Path | None = None
    """What it was made from."""
    within: str = ""
    size: int = -1
    digest: str = ""


def read_record(folder: Path) -> dict[str, Entry]:
    """Each line is an entry, and replaces any before it with the same id."""
    entries: dict[str, Entry] = {}
    with suppress(FileNotFoundError, NotADirectoryError), (folder / RECORD).open("rb") as lines:
        for line in lines:
            with suppress(ValueError, TypeError, KeyError):  # A kill may have cut it short.
                fields = json.loads(line)
                if (version := fields.pop("format_version")) > FORMAT_VERSION:
                    raise FacadeError(f"{folder}: record format {version} needs a newer facade-jax")
                if _stays_inside(entry := Entry(**fields)):
                    entries[entry.id] = entry
    return entries


def _stays_inside(entry: Entry) -> bool:
    """A folder from someone else must not make us move or delete anything beyond it."""
    paths = [entry.id, *map(entry.file, entry.files), *(entry.moving_from or ())]
    return not any(os.path.splitroot(x)[:2] != ("", "") or ".." in Path(x).parts for x in paths)


def real_path(path: Path) -> Path:
    """With the links among its folders followed. A linked photo stays where the user put it."""
    return path.absolute().parent.resolve() / path.name


def results_among(paths: Iterable[Path]) -> dict[Path, Result]:
    """Those of the paths that one of our commands wrote, into whichever folder."""
    paths = list(paths)  # A file is recorded before it appears, so the records are read last.
    resolved = functools.cache(Path.resolve)

    @functools.cache
    def records_over(folder: Path) -> list[dict[str, Result]]:
        above = records_over(folder.parent) if folder.parent != folder else []
        return [_results_in(folder), *above] if os.access(folder / RECORD, os.R_OK) else above

    def recorded(path: Path) -> Result | None:
        key = str((folder := resolved(path.parent)) / path.name)
        return next((files[key] for files in records_over(folder) if key in files), None)

    found = {}
    for path in paths:
        if result := recorded(path):
            found[path] = result
        elif (old := unrecorded.recognise(path)) and not recorded(old.witness):
            # An inpainted photo's source is not known. It is taken to lie in the folder above.
            above = real_path(path).parent.parent / path.name
            found[path] = Result(old.kind, above if old.kind == "painted" else None)
    return found


def _results_in(folder: Path) -> dict[str, Result]:
    results: dict[str, Result] = {}
    for entry in (x for x in read_record(folder).values() if x.job != EXAMPLE_STREET):
        photo = entry.photo_from(folder) if entry.photo else None
        facts = entry.within, entry.size, entry.digest
        results |= {str(folder / path): Result("other") for path in entry.set_aside}
        for pattern in entry.files:
            kind = _kind(entry, pattern)
            results[str(folder / entry.file(pattern))] = Result(kind, photo, *facts)
    return results


def _kind(entry: Entry, pattern: str) -> str:
    if entry.shelf or entry.name == "{}":
        return "labels" if pattern.startswith(CHECKED_LABELS) else "other"
    match pattern.partition("{}")[2], entry.job:
        case ".png", "inpaint":
            return "painted"
        case ".png", _:
            return "mask"
        case ".layout.json", _ if not entry.fault:
            return "layout"
        case ".json", _ if pattern.startswith("labelme/"):
            return "labels"
    return "other"


def without_results(paths: Iterable[Path], *kinds_kept: str) -> list[Path]:
    results = results_among(paths := list(paths))
    return [path for path in paths if path not in results or results[path].kind in kinds_kept]


def without_extension(path: Path) -> Path:
    return path.with_name(path.name.removesuffix(LAYOUT if is_layout(path) else path.suffix))


def is_layout(path: Path) -> bool:
    return path.name.endswith(LAYOUT)
