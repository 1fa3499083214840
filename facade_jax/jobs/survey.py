"""Surveying folders of photos: windows, floors and window-to-wall ratios."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from facade_jax.data.datasets.dataset import name_some
from facade_jax.data.metadata import check_perspective, read_metadata
from facade_jax.data.photos import read_photo
from facade_jax.data.pictures import write_picture
from facade_jax.errors import naming
from facade_jax.export import coco, labelme, report
from facade_jax.facade import kinds, measures
from facade_jax.facade.analysis import find_facades
from facade_jax.facade.layout import Layout
from facade_jax.jobs import summaries
from facade_jax.jobs.results import PARSE_FILES, write_parse
from facade_jax.jobs.runner import (
    Drafts,
    Job,
    Photos,
    Run,
    check_photo,
    figures,
    photos_in,
    running,
)
from facade_jax.jobs.runner.figures import ByPhoto, Length, Points
from facade_jax.jobs.runner.plan import way_to
from facade_jax.jobs.runner.run import LABELME
from facade_jax.jobs.summaries import COCO_PART, LAYOUT
from facade_jax.profiling import recording, stage
from facade_jax.progress import say

if TYPE_CHECKING:
    from facade_jax.inference.parser import Parser

_OTHER_FILES = (f"photos/{pattern}" for pattern in (*PARSE_FILES, "{}.report-photo.jpg"))
SURVEY = Job("survey", "surveying", (LAYOUT, COCO_PART, LABELME, *_OTHER_FILES), summaries.FILES)


class Survey(NamedTuple):
    rows: list[measures.Row] | None
    """Those of `facades.csv`. A shard that was not the last to finish has none."""
    done: dict[Path, Path]
    """Each finished photo's layout."""
    failed: dict[Path, str]


def survey(
    photos: Photos,
    out: Path | str,
    model: Path | str | None = None,
    *,
    height: Length = None,
    corners: Points = None,
    shard: tuple[int, int] | None = None,
    profile: Path | str | None = None,
    **options: Any,
) -> Survey:
    """Writes `facades.csv`, `report.html`, the exports and each photo's layout.

    Args:
        height: In metres from the ground to the eaves, or a CSV file with one for each photo.
        corners: x and y of a single photo's facade's four corners, or a CSV file of them.
        shard: Its number from 0, and how many share the photos. The last writes the summaries.
        profile: A folder for a JAX trace of the job's start.
        options: Those of `load`.
    """
    inputs = photos_in(photos)
    with running(SURVEY, inputs, out, shard, followed=inputs.folders) as run, recording(profile):
        heights, outlines = _heights_and_corners(run, height, corners)

        from facade_jax.inference.parser import load  # Bad arguments are refused before JAX starts.

        parser = load(model, **options)
        kinds.surface_table(parser.classes)  # Refuses an unsuitable model once, not for each photo.
        say(f"Parsing on {parser}")
        run.list_classes(parser.classes)

        def make(path: Path, drafts: Drafts) -> None:
            way = way_to(path, run.record.path(run.entries[path], LABELME).parent)
            _measure(path, drafts, parser, outlines.get(path), way)

        settings = {"model": parser.fingerprint()}
        outcome = run.each(
            make, settings, lambda x: {"corners": outlines.get(x)}, parser.photos_at_once
        )
        for path in outcome.done:
            _bring_up_to_date(run, path, heights.get(path))
        job = settings, [(x.id, outlines.get(path)) for path, x in run.entries.items()]
        with stage("summarise"), run.shard.gathered(run.record.folder, job, None) as parts:
            rows = summaries.summarise(run, parser.classes) if parts else None
    return Survey(rows, *outcome)


def _heights_and_corners(
    run: Run, height: Length, corners: Points
) -> tuple[dict[Path, float], ByPhoto]:
    """Without its option, a photo keeps what it was given in an earlier run."""
    heights, outlines = (
        figures.lengths(height, "height", run),
        figures.points(corners, 4, "corners", run),
    )
    entries = run.entries.items()
    if height is None:
        heights = {x: entry.height for x, entry in entries if entry.height and run.is_unchanged(x)}
    elif lacking := [entry.within for x, entry in entries if x not in heights]:
        say(f"No height, and so no metres, for {name_some(lacking)}")
    if corners is None:
        earlier = {x: entry.given["corners"] for x, entry in entries if entry.given.get("corners")}
        if outlines := {x: tuple(own) for x, own in earlier.items() if run.is_unchanged(x)}:
            say(f"Keeping the corners that were given earlier for {name_some(list(outlines))}")
    return heights, outlines


def _measure(
    path: Path, drafts: Drafts, parser: "Parser", corners: tuple[float, ...] | None, way: str
) -> None:
    with stage("decode"):
        check_photo(path)
        lens, latitude, longitude, heading, _ = metadata = read_metadata(path)
        photo = read_photo(path)
    with naming(path):
        check_perspective(photo, metadata)
        parse = parser(photo)
        found = find_facades(photo, parse, parser, lens, corners)
    write_parse(drafts("photos/{}.png"), path, photo, parse)
    with stage("write"):
        write_picture(drafts("photos/{}.report-photo.jpg"), report.preview(photo))
        for number, (facade, picture) in enumerate(found, start=1):
            view = drafts(f"photos/{{}}.{number}.report-view.jpg")
            write_picture(view, report.drawn_view(picture, facade))
        (height, width, _), facades = photo.shape, [x.facade for x in found]
        layout = Layout(path.name, width, height, latitude, longitude, heading, facades)
        layout.write(drafts(LAYOUT))
    with stage("export"):
        coco.write_part(drafts(COCO_PART), parse.revision, parse.classes)
        labelme.write_labelme(drafts(LABELME), way, parse.revision, parse.classes)


def _bring_up_to_date(run: Run, photo: Path, height: float | None) -> None:
    """What needs no new parse: its height, and the way to it from its LabelMe file."""
    entry, record = run.entries[photo], run.record
    if entry.height != height:
        entry.height = height
        record.save(entry)
    path = record.path(entry, LABELME)
    if (text := labelme.relinked(path, way_to(photo, path.parent))) is not None:
        record.amend(entry, LABELME, text)
