"""Entering the results of release 0.3.0 and before into a folder's record.

They have no digests, so a file that shows no sign of an edit may still hold one. It is entered as
UNKNOWN, and kept in EARLIER when it is replaced.
"""

import csv
import glob
import json
import os
import uuid
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from facade_jax.errors import FacadeError
from facade_jax.facade.layout import read_layout
from facade_jax.files import read_json
from facade_jax.imaging import unrecorded
from facade_jax.imaging.results import LAYOUT, Entry, real_path, results_among
from facade_jax.jobs.runner.record import EDITED, LABELME, UNKNOWN, Record

SURVEY_CHECKSUMS = ".survey.json"
_STAMPED = ("{}.png", ".preview.png")
_SLACK_SECONDS = 5


def new_entry(job: str, name: str) -> Entry:
    return Entry(uuid.uuid4().hex[:12], job, name)


def adopt(record: Record, entry: Entry, patterns: Sequence[str]) -> None:
    """Those of a photo's files that a release without records left under its name."""
    paths = {x: record.path(entry, x) for x in patterns if record.path(entry, x).is_file()}
    found = {x: old for x, path in paths.items() if (old := unrecorded.recognise(path))}
    if not found or (found.get("{}.png", [""])[0] == "painted") != (entry.job == "inpaint"):
        return
    entry.files |= dict.fromkeys(found, UNKNOWN)
    # The stamped picture was written last, and an editor drops its stamp.
    for stamped in (x for x in found if x.endswith(_STAMPED)):
        written = paths[stamped].stat().st_mtime + _SLACK_SECONDS
        entry.files |= {x: EDITED for x in found if paths[x].stat().st_mtime > written}
        if not unrecorded.is_signed(paths[stamped]):
            entry.files[stamped] = EDITED


def adopt_shared(record: Record, entry: Entry, files: Sequence[str]) -> None:
    paths = {record.folder / file: file for file in files if file not in entry.files}
    for path, result in results_among(filter(Path.exists, paths)).items():
        if result.photo is None:
            entry.files[paths[path]] = UNKNOWN
    if entry.job == "survey" and (record.folder / SURVEY_CHECKSUMS).exists():
        checksums = read_json(record.folder / SURVEY_CHECKSUMS)
        entry.files |= {file: checksums.get(file, UNKNOWN) for file in paths.values()}


def adopt_survey(record: Record, patterns: Sequence[str]) -> None:
    """All its photos at once, since the next table must still cover them."""
    is_recorded = any(entry.job == "survey" for entry in record.entries.values())
    if is_recorded or not (record.folder / SURVEY_CHECKSUMS).exists():
        return
    photos, heights = record.folder / "photos", _heights(record.folder / "facades.csv")
    for layout in sorted(photos.rglob(f"*{LAYOUT}")):
        entry = new_entry("survey", layout.relative_to(photos).as_posix().removesuffix(LAYOUT))
        views = layout.parent.glob(f"{glob.escape(Path(entry.name).name)}.[0-9].report-view.jpg")
        numbered = ["photos/{}" + x.name[-len(".1.report-view.jpg") :] for x in views]
        adopt(record, entry, [*patterns, *numbered])
        if entry.files:
            elements = read_json(record.path(entry, "photos/{}.json"))
            entry.within = Path(entry.name).with_name(elements["photo"]).as_posix()
            entry.photo = f"photos/{entry.within}"  # Unless its LabelMe file knows better.
            _adopt_labelme(record, entry)
            # A namesake's row had as much of its path as the user typed.
            parts, depth = record.place(entry).parts, entry.within.count("/")
            titles = (Path(*parts[at:]).as_posix() for at in range(len(parts) - depth))
            entry.height = next(filter(None, map(heights.get, titles)), None)
            entry.settings, entry.given = UNKNOWN, {"corners": _corners(layout)}
            record.entries[entry.id] = entry


def _adopt_labelme(record: Record, entry: Entry) -> None:
    if (path := record.path(entry, LABELME)).exists():
        entry.files[LABELME] = EDITED
        with suppress(FacadeError, KeyError, TypeError, AttributeError):
            document = read_json(path)
            photo = real_path(path.parent / document["imagePath"].replace("\\", "/"))
            entry.photo = Path(os.path.relpath(photo, record.real_folder)).as_posix()
            checksum = zlib.crc32(json.dumps(document["shapes"]).encode())
            if document["facade_jax_checksum"] == checksum:
                entry.files[LABELME] = UNKNOWN


def _corners(path: Path) -> list[float] | None:
    """A wall that fills its view, but not the photo, was given by its corners."""
    with suppress(FacadeError, ValueError):
        layout = read_layout(path)
        (facade,) = layout.facades
        corners = np.array(facade.photo_polygon)
        is_inside = (np.minimum(corners, (layout.width, layout.height) - corners) > 1).any()
        if facade.wall == (0, 0, facade.width, facade.height) and is_inside:
            return corners.ravel().tolist()
    return None


def _heights(table: Path) -> dict[str, float]:
    """That of each photo's largest facade, which is the one that the user gave."""
    with suppress(OSError, ValueError, KeyError), table.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["facade"] == "1" and row["height_m"]]
        return {
            row["photo"].removeprefix("'").replace("../", ""): float(row["height_m"])
            for row in rows
        }
    return {}
