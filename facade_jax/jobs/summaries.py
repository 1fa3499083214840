"""The files of a survey that cover all its photos."""

import hashlib
import itertools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

import numpy as np

from facade_jax.data.classes import palette
from facade_jax.errors import FacadeError
from facade_jax.export import coco, report, tables
from facade_jax.facade import measures
from facade_jax.facade.layout import read_layout
from facade_jax.files import read_json, write_json
from facade_jax.jobs.runner.jobs import Jobs
from facade_jax.progress import say

CSV, REPORT, GEOJSON, COCO = FILES = "facades.csv", "report.html", "facades.geojson", "coco.json"
PHOTOS, LABELME = "photos", "labelme"
_CHECKSUMS = ".survey.json"


def is_survey(folder: Path) -> bool:
    return (folder / _CHECKSUMS).exists()


def claim(folder: Path) -> None:
    """Refuses a folder in which a file of one of these names is someone else's."""
    if not is_survey(folder):
        for taken in (folder / name for name in FILES if (folder / name).exists()):
            raise FacadeError(f"{taken}: exists, and is not from a survey; choose another folder")


def summarise(
    jobs: Jobs, faults: Mapping[str, str], heights: Mapping[Path, float], classes: Sequence[str]
) -> list[measures.Row]:
    """From the saved layouts, so that new heights need no new parse. `faults` are by name."""
    done = [photo for photo, name in jobs.names.items() if name not in faults]
    folder, rows, shown = jobs.out.parent, [], []
    for photo in done:
        name = jobs.names[photo]
        layout = read_layout(jobs.file(name, ".layout.json"))
        own = measures.rows_of(layout, jobs.titles[photo], heights.get(photo))
        pictures, size = (
            quote(os.fsencode(f"{jobs.out.name}/{name}")),
            (layout.width, layout.height),
        )
        for row, facade in itertools.zip_longest(own, layout.facades):
            outline = np.divide(facade.photo_polygon, size).round(3).tolist() if facade else []
            shown.append(row | {"pictures": pictures, "outline": outline})
        rows += own

    _set_edited_files_aside(folder)
    columns = (*measures.COLUMNS, *(measures.METRIC_COLUMNS if heights else ()))
    tables.write_csv(folder / CSV, rows, columns)
    tables.write_geojson(folder / GEOJSON, rows, columns)
    parts = {jobs.titles[x]: jobs.file(jobs.names[x], ".coco.json") for x in done}
    coco.write_coco(folder / COCO, parts, classes)
    colours = dict(zip(classes, palette(classes).tolist(), strict=True))
    report.write_report(folder / REPORT, shown, sorted(faults.values()), colours)
    write_json(folder / _CHECKSUMS, {name: _checksum(folder / name) for name in FILES})
    return rows


def _set_edited_files_aside(folder: Path) -> None:
    record = folder / _CHECKSUMS
    if not record.exists():
        write_json(record, {})
    written = read_json(record)
    for path in (folder / name for name in FILES):
        if path.exists() and _checksum(path) != written.get(path.name):
            names = (path.with_stem(f"{path.stem}.edited{n}") for n in itertools.count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
            say(f"{path} had been edited, and is kept as {kept.name}")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
