"""The files of a survey that cover all its photos."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from facade_jax.export import coco, tables
from facade_jax.export.report.page import Item, write_page
from facade_jax.facade import measures
from facade_jax.facade.corrections import read_corrections
from facade_jax.imaging.results import Entry, read_record
from facade_jax.jobs.checking import (
    DETAILS,
    LAYOUT,
    Checked,
    Desk,
    checked,
    give_keys,
    write_checked,
)
from facade_jax.jobs.runner import Run, publishing
from facade_jax.jobs.runner.adoption import SURVEY_CHECKSUMS
from facade_jax.jobs.runner.names import titles
from facade_jax.progress import tracked, warn

CSV, REPORT, GEOJSON, COCO = FILES = "facades.csv", "report.html", "facades.geojson", "coco.json"
COCO_PART = "photos/{}.coco.json"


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
    record, rows, items = run.record, [], list[Item]()
    entries, faults = finished(run, lambda _: (LAYOUT, COCO_PART))
    give_keys(record, entries.values())
    desk = Desk(read_corrections(record.folder))
    with publishing(record, run.job.name, whole=True) as drafts:
        for title in tracked("summarising", entries):
            photo = checked(record, entry := entries[title], desk)
            write_checked(record, entry, photo, classes, drafts)
            rows += measures.rows_of(photo.layout, title, entry.height, entry.heights)
            if (last := max(entry.heights, default=0)) > len(photo.layout.facades):
                warn(f"{title}: has a height for facade {last}, but no such facade was found")
            items += _items(photo, title, entry)
        heights = [x.heights for x in entries.values()] + [row["height_m"] for row in rows]
        columns = measures.columns(has_metres=any(heights))
        tables.write_csv(drafts(CSV), rows, columns)
        tables.write_geojson(drafts(GEOJSON), rows, columns)
        parts = {title: record.path(entry, COCO_PART) for title, entry in entries.items()}
        coco.write_coco(drafts(COCO), parts, classes)
        write_page(drafts(REPORT), items, desk.close(), {"kind": "facades", "failed": faults})
    return rows


def _items(photo: Checked, title: str, entry: Entry) -> Iterator[Item]:
    """The page adds the reviews, storeys, intervals and metres itself, since they may change."""
    pairs = zip(photo.layout.facades, photo.found.facades, strict=True)
    facades = [dataclasses.replace(facade, check=found.check) for facade, found in pairs]
    rows = measures.rows_of(dataclasses.replace(photo.layout, facades=facades), title)
    for row in rows:
        row |= dict.fromkeys(measures.ESTIMATED_COLUMNS + measures.INTERVAL_COLUMNS)
    common = {
        "files": address_of(entry, "photos/{}"),
        "height": entry.height,
        "hasHeight": bool(entry.heights),
    }
    if not facades:
        yield Item(rows[0], None, None, common | {"key": entry.key})
    for at, facade in enumerate(facades):
        about = common | {
            "plane": facade.plane,
            "sizes": measures.sizes_of(facade),
            "interval": measures.interval_of(photo.found.facades[at]),
            "ownHeight": entry.heights.get(at + 1),
            "hasDetails": DETAILS in entry.files,
        }
        yield Item(rows[at], photo.subjects[at], photo.corrections.get(at), about)


def address_of(entry: Entry, pattern: str) -> str:
    return quote(os.fsencode(entry.file(pattern)))
