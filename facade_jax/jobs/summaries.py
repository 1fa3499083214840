"""The files of a survey that cover all its photos."""

import itertools
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import numpy as np

from facade_jax.export import coco, report, tables
from facade_jax.facade import measures
from facade_jax.facade.layout import read_layout
from facade_jax.imaging.classes import palette
from facade_jax.imaging.results import read_record
from facade_jax.jobs.runner import Run, publishing
from facade_jax.jobs.runner.adoption import SURVEY_CHECKSUMS
from facade_jax.jobs.runner.names import titles

CSV, REPORT, GEOJSON, COCO = FILES = "facades.csv", "report.html", "facades.geojson", "coco.json"
LAYOUT, COCO_PART = "photos/{}.layout.json", "photos/{}.coco.json"


def is_survey(folder: Path) -> bool:
    is_recorded = any(entry.job == "survey" for entry in read_record(folder).values())
    return is_recorded or (folder / SURVEY_CHECKSUMS).exists()


def summarise(run: Run, classes: Sequence[str]) -> list[measures.Row]:
    """From the saved layouts of all the folder's photos, whichever run or shard wrote them."""
    record, rows, shown, parts, faults = run.record, [], [], {}, []
    record.read()
    known = {record.place(x): x for x in run.current() if x.fault or x.settings}
    names = titles({photo: entry.within for photo, entry in known.items()})
    for photo in sorted(known, key=lambda photo: names[photo].split("/")):
        entry, title = known[photo], names[photo]
        is_whole = all(record.path(entry, x).exists() for x in (LAYOUT, COCO_PART))
        if entry.fault or not is_whole:
            faults.append(f"{title}: {entry.fault or 'its results were deleted; survey it again'}")
            continue
        layout = read_layout(record.path(entry, LAYOUT))
        own, size = measures.rows_of(layout, title, entry.height), (layout.width, layout.height)
        pictures = quote(os.fsencode(entry.file("photos/{}")))
        for row, facade in itertools.zip_longest(own, layout.facades):
            outline = np.divide(facade.photo_polygon, size).round(3).tolist() if facade else []
            shown.append(row | {"pictures": pictures, "outline": outline})
        rows += own
        parts[title] = record.path(entry, COCO_PART)

    columns = measures.columns(has_metres=any(entry.height for entry in known.values()))
    colours = dict(zip(classes, palette(classes).tolist(), strict=True))
    with publishing(record, run.job.name) as drafts:
        tables.write_csv(drafts(CSV), rows, columns)
        tables.write_geojson(drafts(GEOJSON), rows, columns)
        coco.write_coco(drafts(COCO), parts, classes)
        report.write_report(drafts(REPORT), shown, faults, colours)
    return rows
