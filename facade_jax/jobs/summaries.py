"""The files of a survey that cover all its photos."""

import itertools
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from facade_jax.export import coco, report, tables
from facade_jax.facade import measures
from facade_jax.facade.layout import read_layout
from facade_jax.imaging.classes import palette
from facade_jax.imaging.results import Entry, read_record
from facade_jax.jobs.runner import Run, publishing
from facade_jax.jobs.runner.adoption import SURVEY_CHECKSUMS
from facade_jax.jobs.runner.names import titles

CSV, REPORT, GEOJSON, COCO = FILES = "facades.csv", "report.html", "facades.geojson", "coco.json"
LAYOUT, COCO_PART = "photos/{}.layout.json", "photos/{}.coco.json"


class Survey(NamedTuple):
    """What `survey` returns."""

    rows: list[measures.Row] | None
    """The rows of `facades.csv`. A shard that was not the last to finish has none."""
    done: dict[Path, Path]
    """Each finished photo's layout."""
    failed: dict[Path, str]
    """Why each other photo has none."""


def is_survey(folder: Path) -> bool:
    is_recorded = any(entry.job == "survey" for entry in read_record(folder).values())
    return is_recorded or (folder / SURVEY_CHECKSUMS).exists()


def finished(
    run: Run, needed: Callable[[Entry], Iterable[str]]
) -> tuple[dict[str, Entry], list[str]]:
    """By title, the folder's photos that have their `needed` files; and why the others have not."""
    record, entries, faults = run.record, {}, []
    record.read()
    known = {record.place(x): x for x in run.current() if x.fault or x.settings}
    names = titles({photo: entry.within for photo, entry in known.items()})
    for photo in sorted(known, key=lambda photo: names[photo].split("/")):
        entry, title = known[photo], names[photo]
        if entry.fault or not all(record.path(entry, x).exists() for x in needed(entry)):
            faults.append(f"{title}: {entry.fault or 'its results were deleted; survey it again'}")
        else:
            entries[title] = entry
    return entries, faults


def summarise(run: Run, classes: Sequence[str]) -> list[measures.Row]:
    """From the saved layouts of all the folder's photos, whichever run or shard wrote them."""
    record, rows, shown, parts = run.record, [], [], {}
    entries, faults = finished(run, lambda _: (LAYOUT, COCO_PART))
    for title, entry in entries.items():
        layout = read_layout(record.path(entry, LAYOUT))
        own, size = measures.rows_of(layout, title, entry.height), (layout.width, layout.height)
        pictures = quote(os.fsencode(entry.file("photos/{}")))
        for row, facade in itertools.zip_longest(own, layout.facades):
            outline = np.divide(facade.photo_polygon, size).round(3).tolist() if facade else []
            shown.append(row | {"pictures": pictures, "outline": outline})
        rows += own
        parts[title] = record.path(entry, COCO_PART)

    columns = measures.columns(has_metres=any(entry.height for entry in entries.values()))
    colours = dict(zip(classes, palette(classes).tolist(), strict=True))
    with publishing(record, run.job.name) as drafts:
        tables.write_csv(drafts(CSV), rows, columns)
        tables.write_geojson(drafts(GEOJSON), rows, columns)
        coco.write_coco(drafts(COCO), parts, classes)
        report.write_report(drafts(REPORT), shown, faults, colours)
    return rows
