"""Surveying folders of photos: windows, floors and window-to-wall ratios."""

import functools
from pathlib import Path
from typing import Any

from facade_jax.city.choice import VIEWS, checked_views
from facade_jax.city.footprints import Footprints, read_footprints
from facade_jax.errors import FacadeError, name_some
from facade_jax.export import coco, labelme
from facade_jax.export.report.details import details_of, write_details
from facade_jax.export.report.pictures import preview
from facade_jax.facade.corrections import read_corrections
from facade_jax.facade.surfaces import surface_table
from facade_jax.imaging.pictures import write_picture
from facade_jax.imaging.results import WHOLE_PHOTO
from facade_jax.inference.parse import PARSE_FILES
from facade_jax.jobs import edited_labels, summaries
from facade_jax.jobs.checking import DETAILS, LAYOUT
from facade_jax.jobs.district import DISTRICT, survey_district
from facade_jax.jobs.loading import ModelOrPipeline, pipeline_of
from facade_jax.jobs.runner import Drafts, Job, Photos, Run, per_photo, photos_in, running
from facade_jax.jobs.runner.per_photo import ByPhoto, Length, Points
from facade_jax.jobs.runner.plan import way_to
from facade_jax.jobs.runner.record import LABELME
from facade_jax.jobs.summaries import COCO_PART, Survey
from facade_jax.pipeline.scene import Scene
from facade_jax.profiling import stage
from facade_jax.progress import say, warn

_OTHER_FILES = (f"photos/{pattern}" for pattern in PARSE_FILES)
SMALL_COPY = "photos/{}.report-photo.jpg"
SURVEY = Job(
    "survey",
    "surveying",
    (LAYOUT, COCO_PART, LABELME, SMALL_COPY, DETAILS, *_OTHER_FILES),
    summaries.FILES,
    SMALL_COPY,
)


def survey(
    photos: Photos,
    out: Path | str,
    model: ModelOrPipeline = None,
    *,
    height: Length = None,
    corners: Points = None,
    footprints: Footprints | Path | str | None = None,
    poses: Path | str | None = None,
    id_field: str | None = None,
    crs: str | int | None = None,
    layer: str | None = None,
    views: int | None = None,
    shard: tuple[int, int] | None = None,
    profile: Path | str | None = None,
    **options: Any,
) -> Survey:
    """Writes `facades.csv`, `report.html`, the exports and each photo's layout.

    It applies the report's `corrections.json` if that lies in `out`, and whatever you have changed
    in a LabelMe file or a mask there.

    With `footprints` it surveys a district. It then writes `walls.csv`, `buildings.csv` and the
    district's models, and its result also has the `district`, as a `MeasuredDistrict`.

    Args:
        height: The metres from the ground to the eaves, or a CSV file with one for each photo
            or facade.
        corners: x and y of a single photo's facade's four corners, or a CSV file of them.
        footprints: A file of the buildings' outlines, or what `read_footprints` returned.
        poses: A CSV file with photo, lat, lon and heading. It goes before EXIF.
        id_field: The footprints' field that holds their ids; `id` by default.
        crs: The footprints' CRS, if the file names none or a wrong one.
        layer: Which of a GeoPackage's layers holds the footprints.
        views: How many views of each wall are parsed; 3 by default.
        shard: This process's number from 0, and how many share the photos.
        profile: A folder for a JAX trace of the job's start.
        options: The options of `load`.
    """
    inputs, reading = photos_in(photos), _given(id_field=id_field, crs=crs, layer=layer)
    read_corrections(Path(out).expanduser())  # Refuses a damaged file before the long work.
    if footprints is not None:
        if misplaced := _given(height=height, corners=corners):
            raise FacadeError(f"footprints give each wall's size, so leave out {min(misplaced)}")
        if not isinstance(footprints, Footprints):
            footprints = read_footprints(footprints, **reading)
        elif reading:
            raise FacadeError(
                f"the footprints are read already, so give {min(reading)} to `read_footprints`"
            )
        views = checked_views(VIEWS if views is None else views)
        with running(DISTRICT, inputs, out, shard, profile, followed=inputs.folders) as run:
            return survey_district(
                run, footprints, poses, views, lambda: pipeline_of(model, **options)
            )
    if misplaced := reading | _given(poses=poses, views=views):
        raise FacadeError(f"{min(misplaced)} is for a district, so give its footprints too")
    with running(SURVEY, inputs, out, shard, profile, followed=inputs.folders) as run:
        heights, outlines = _heights_and_corners(run, height, corners)
        pipeline = pipeline_of(model, **options)
        surface_table(pipeline.classes)  # Refuses an unsuitable model once.
        run.list_classes(pipeline.classes)

        sources = functools.cache(functools.partial(edited_labels.edited_files, run))

        def make(path: Path, drafts: Drafts) -> None:
            labels = edited_labels.read_labels(sources(path), path, pipeline.classes)
            scene = pipeline.measure(path, corners=outlines.get(path))
            scene = edited_labels.with_edits(scene, labels, outlines.get(path))
            _write(scene, drafts, way_to(path, run.record.path(run.entries[path], LABELME).parent))

        settings = _given(calibration=pipeline.calibration and repr(pipeline.calibration))
        outcome = run.each(
            make, pipeline, settings, lambda x: {"corners": outlines.get(x)}, sources
        )
        if files := [file for x in outcome.done for file in sources(x).values()]:
            say(f"Applied your changes to the labels in {name_some(files)}")
        for path in outcome.done:
            _bring_up_to_date(run, path, heights.get(path, {}))
        outlined = [(entry.id, outlines.get(path)) for path, entry in run.entries.items()]
        job = pipeline.parser.fingerprint(), outlined
        with stage("summarise"), run.shard.gathered(run.record.folder, job, None) as parts:
            rows = summaries.summarise(run, pipeline.classes) if parts else None
    return Survey(rows, *outcome)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _heights_and_corners(
    run: Run, height: Length, corners: Points
) -> tuple[dict[Path, dict[int, float]], ByPhoto]:
    """Without its option, a photo keeps what it was given in an earlier run."""
    heights = per_photo.lengths_by_facade(height, "height", run)
    outlines = per_photo.points(corners, 4, "corners", run)
    entries = run.entries.items()
    if height is None:
        heights = {x: own for x, entry in entries if (own := entry.heights) and run.is_unchanged(x)}
    elif lacking := [entry.within for x, entry in entries if x not in heights]:
        warn(f"No height, and so no metres, for {name_some(lacking)}")
    if corners is None:
        earlier = {x: entry.given["corners"] for x, entry in entries if entry.given.get("corners")}
        if outlines := {x: tuple(own) for x, own in earlier.items() if run.is_unchanged(x)}:
            say(f"Keeping the corners that were given earlier for {name_some(list(outlines))}")
    return heights, outlines


def _write(scene: Scene, drafts: Drafts, way_to_photo: str) -> None:
    parse = scene.parse
    parse.write_files(drafts("photos/{}"))
    with stage("write"):
        scene.layout.write(drafts(LAYOUT))
        write_picture(drafts(SMALL_COPY), preview(parse.photo.pixels))
        for number, found in enumerate(scene.found, start=1):
            write_picture(drafts(f"photos/{{}}.{number}.report-view.jpg"), found.picture)
        details = [details_of(x.facade, x.cells, scene.sphere) for x in scene.found]
        write_details(drafts(DETAILS), details)
    with stage("export"):
        coco.write_part(drafts(COCO_PART), parse.revision, parse.classes)
        labelme.write_labelme(drafts(LABELME), way_to_photo, scene.outlines(), parse.labels.shape)


def _bring_up_to_date(run: Run, photo: Path, heights: dict[int, float]) -> None:
    """What needs no new parse: its heights, and the way to it from its LabelMe file."""
    entry, record = run.entries[photo], run.record
    if entry.heights != heights:
        entry.height = heights.get(WHOLE_PHOTO)
        entry.facade_heights = {str(x): own for x, own in heights.items() if x != WHOLE_PHOTO}
        record.save(entry)
    path = record.path(entry, LABELME)
    if (text := labelme.relinked(path, way_to(photo, path.parent))) is not None:
        record.amend(entry, LABELME, text)
