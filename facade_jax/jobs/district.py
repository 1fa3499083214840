"""Surveying a district: each photo's views of the walls that were chosen for it."""

import hashlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from facade_jax.city.correction import MOST_SHIFT
from facade_jax.city.footprints import Footprints
from facade_jax.city.looking import Placed, Streets
from facade_jax.city.poses import Pose
from facade_jax.city.sightlines import REACH
from facade_jax.errors import FacadeError, naming
from facade_jax.facade.surfaces import surface_table
from facade_jax.imaging.photo import header_of
from facade_jax.jobs import district_summaries
from facade_jax.jobs.runner import Drafts, Job, Run, per_photo
from facade_jax.jobs.runner.record import ELSEWHERE
from facade_jax.jobs.saved_views import VIEWS_FILE, ends_of, write_views
from facade_jax.jobs.summaries import Survey
from facade_jax.pipeline.pipeline import Pipeline
from facade_jax.profiling import stage
from facade_jax.progress import say, tracked

DISTRICT = Job("district", "surveying", (VIEWS_FILE,), district_summaries.FILES)


def survey_district(
    run: Run,
    footprints: Footprints,
    poses: Path | str | None,
    views: int,
    load: Callable[[], Pipeline],
) -> Survey:
    """Every shard matches all the photos, from their headers, and so chooses the same views."""
    _check_inputs(run, footprints.path, poses)
    streets, given = Streets(footprints), _poses(run, poses)
    placed, faults = _placed(streets, run, given)
    chosen = dict(zip(placed, streets.assign(list(placed.values()), views), strict=True))
    walls = {wall for own in chosen.values() for wall in own}
    used = sum(map(bool, chosen.values()))
    say(f"Walls in sight: {len(walls)}. Photos with their best views: {used} of {len(run.entries)}")
    pipeline = load()
    surface_table(pipeline.classes)  # Refuses an unsuitable model once.

    def subject(path: Path) -> Mapping[str, Any]:
        if path in faults:
            run.photo(path)  # A mask is only left out, and a damaged file is named as that.
            raise FacadeError(faults[path])
        near = streets.sightlines.around(placed[path].station.place, REACH + MOST_SHIFT).indices
        return {
            "pose": given.get(path),
            "walls": _digest(footprints, np.array(chosen[path], int)),
            "near": _digest(footprints, near) if chosen[path] else "",
        }

    def make(path: Path, drafts: Drafts) -> None:
        pose, own = placed[path].pose, chosen[path]
        shot = streets.locate(run.photo(path), pose) if own else None
        looks = streets.looks(shot, own, lambda view: pipeline(view.picture)) if shot else ()
        write_views(drafts, streets, pose, shot, looks)

    outcome = run.each(make, pipeline, given=subject)
    poses_by_id = [(run.entries[path].id, x.pose) for path, x in placed.items()]
    everything = _digest(footprints, np.array(sorted(walls), int)), footprints.ids
    job = pipeline.parser.fingerprint(), poses_by_id, views, everything
    with stage("summarise"), run.shard.gathered(run.record.folder, job, None) as parts:
        return (
            district_summaries.summarise(run, streets, outcome) if parts else Survey(None, *outcome)
        )


def _check_inputs(run: Run, *files: Path | str | None) -> None:
    """An earlier run's `cameras.csv` or `buildings.gpkg` may be given, but not be written over."""
    results = {(run.record.folder / name).resolve() for name in district_summaries.FILES}
    for file in (x for x in files if x is not None):
        if not isinstance(file, str | os.PathLike):
            raise FacadeError("give the poses as a CSV file here, or call `measure_district`")
        if Path(file).expanduser().resolve() in results:
            raise FacadeError(f"{file}: a result would take its place; {ELSEWHERE}")


def _poses(run: Run, file: Path | str | None) -> dict[Path, Pose]:
    """Without a file, a photo keeps the pose that it was given in an earlier run."""
    if file is not None:
        return per_photo.poses(file, run)
    earlier = {x: entry.given.get("pose") for x, entry in run.entries.items()}
    return {x: Pose(*pose) for x, pose in earlier.items() if pose and run.is_unchanged(x)}


def _placed(
    streets: Streets, run: Run, poses: Mapping[Path, Pose]
) -> tuple[dict[Path, Placed], dict[Path, str]]:
    """The photos that have a pose, and why each other has none."""
    placed, faults = {}, {}
    for path in tracked("placing", run.entries):
        try:
            header = header_of(path)
            with naming(path):
                placed[path] = streets.place(poses.get(path, Pose()), *header)
        except FacadeError as error:
            faults[path] = str(error)
    if not placed:
        advice = "no other photo can be placed either, so give a CSV file as the poses"
        raise FacadeError(f"{next(iter(faults.values()))}; {advice}")
    return placed, faults


def _digest(footprints: Footprints, walls: np.ndarray) -> str:
    """Of where they stand on the earth, so that an edit elsewhere in the file changes nothing."""
    own = footprints.walls
    facts = np.c_[
        ends_of(footprints, walls).round(6), own.heights[walls].round(2), own.is_party[walls]
    ]
    return hashlib.sha256(repr(sorted(map(str, facts.tolist()))).encode()).hexdigest()[:16]
