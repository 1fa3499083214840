"""Joining the saved views of all a district's photos, and writing the files that cover it."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from facade_jax.city.district import District, WallMeasures
from facade_jax.city.looking import Streets
from facade_jax.errors import name_some
from facade_jax.export import district as district_files
from facade_jax.export import district_report, tables
from facade_jax.export.cameras import Camera
from facade_jax.export.district_report import Picture
from facade_jax.facade import measures
from facade_jax.imaging.results import Entry
from facade_jax.jobs.district_checking import checked_district
from facade_jax.jobs.runner import Outcome, Run, publishing
from facade_jax.jobs.saved_views import VIEWS_FILE, SavedView, read_views
from facade_jax.jobs.summaries import CSV, REPORT, Survey, address_of, finished
from facade_jax.pipeline.district import MeasuredDistrict
from facade_jax.progress import tracked, warn
from facade_jax.threads import core_count, map_ahead

CAMERAS = "cameras.csv"
FILES = (*district_files.FILES, CSV, CAMERAS, REPORT)
CAMERA_COLUMNS = ("photo", "lat", "lon", "heading", "moved_m", "turned", "views", "flags")


class DistrictSurvey(Survey):
    """A `Survey` whose views have been joined."""

    district: MeasuredDistrict


class _Shown(NamedTuple):
    entry: Entry
    title: str
    view: SavedView


def summarise(run: Run, streets: Streets, outcome: Outcome) -> DistrictSurvey:
    """From all the folder's photos, whichever run or shard wrote their views."""
    footprints, record = streets.footprints, run.record
    entries, faults = finished(run, lambda entry: entry.files)
    by_wall, cameras, rows, stale = defaultdict[int, list[_Shown]](list), [], [], []
    for title, entry in entries.items():
        saved = read_views(record.path(entry, VIEWS_FILE))
        walls = [view.wall_among(streets) for view in saved.views]
        doubts = saved.views[0].doubts if saved.views else ()
        cameras.append(Camera(title, saved.given, saved.corrected, len(saved.views), doubts))
        for view, wall in zip(saved.views, walls, strict=True):
            if wall is None:
                stale.append(title)
            else:
                by_wall[wall].append(_Shown(entry, title, view))
                rows.append(_facade_row(streets, wall, view, cameras[-1]))
    if stale:
        warn(f"Left out, as their walls have changed: views from {name_some(dict.fromkeys(stale))}")

    def join(wall: int) -> WallMeasures:
        own = (x.view.sighting(functools.partial(record.path, x.entry)) for x in by_wall[wall])
        return streets.measures(wall, list(own))

    joined = zip(
        tracked("joining", by_wall, "wall"), map_ahead(join, by_wall, core_count()), strict=True
    )
    district, reviewed = checked_district(record, streets, District(footprints, dict(joined)))
    pictures = {wall: list(_pictures(own)) for wall, own in by_wall.items()}
    with publishing(record, run.job.name, whole=True) as drafts:
        district_files.write_district(drafts.folder.joinpath, district)
        tables.write_csv(drafts(CSV), rows, _facade_columns())
        tables.write_csv(
            drafts(CAMERAS), [x.row(footprints.frame) for x in cameras], CAMERA_COLUMNS
        )
        district_report.write_report(drafts(REPORT), reviewed, pictures, cameras, faults)
    result = DistrictSurvey(rows, *outcome)
    result.district = district
    return result


def _facade_columns() -> tuple[str, ...]:
    first = *measures.COLUMNS, *measures.METRIC_COLUMNS
    return (*first, "storeys", "building_id", "wall", "glazing_ratio")


def _facade_row(streets: Streets, wall: int, view: SavedView, camera: Camera) -> measures.Row:
    building = int(streets.footprints.walls.buildings[wall])
    position = dict(zip(("latitude", "longitude", "heading"), camera.pose, strict=False))
    return (
        {column: view.row.get(column) for column in _facade_columns()}
        | position
        | {
            "photo": camera.photo,
            "facade": view.number,
            "building_id": streets.footprints.ids[building],
            "wall": streets.footprints.number_of(wall),
        }
    )


def _pictures(shown: list[_Shown]) -> Iterator[Picture]:
    for entry, title, view in shown:
        yield Picture(title, address_of(entry, view.picture), address_of(entry, view.plain_picture))
