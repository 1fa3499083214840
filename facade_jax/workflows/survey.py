"""Surveying folders of photos: windows, floors and window-to-wall ratios."""

import itertools
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from facade_jax.data.datasets.dataset import name_some
from facade_jax.data.metadata import read_metadata
from facade_jax.data.photo_table import read_photo_table
from facade_jax.data.pictures import write_picture
from facade_jax.errors import FacadeError
from facade_jax.export import coco, labelme, report
from facade_jax.facade import kinds, measures
from facade_jax.facade.analysis import find_facades
from facade_jax.facade.layout import Layout
from facade_jax.profiling import recording, stage
from facade_jax.progress import say
from facade_jax.workflows import summaries
from facade_jax.workflows.jobs import Jobs, Photos
from facade_jax.workflows.parsing import Parsing

if TYPE_CHECKING:
    from facade_jax.inference.parser import Parse, Parser

PHOTOS, LABELME = "photos", "labelme"
CORNERS = [f"{axis}{corner}" for corner in "1234" for axis in "xy"]
HEIGHTS = (1, 1000)
"""The lowest and the highest, in metres."""

ByPhoto = Mapping[Path, tuple[float, ...]]


class Survey(NamedTuple):
    rows: list[measures.Row]
    """Those of `facades.csv`."""
    done: dict[Path, Path]
    """Each finished photo's layout."""
    failed: dict[Path, str]


def survey(
    photos: Photos,
    out: Path | str,
    model: Path | str | None = None,
    *,
    height: float | Path | str | None = None,
    corners: Sequence[float] | Path | str | None = None,
    profile: Path | str | None = None,
    **options: Any,
) -> Survey:
    """Writes `facades.csv`, `report.html`, the exports and each photo's layout.

    Args:
        height: In metres from the ground to the eaves, or a CSV file with one for each photo.
        corners: x and y of a single photo's facade's four corners, or a CSV file of them.
        profile: A folder for a JAX trace of the job's start.
        options: Those of `load`.
    """
    folder = Path(out).expanduser()
    jobs = Jobs(photos, folder, within=PHOTOS)
    summaries.claim(folder)
    heights, outlines = _heights(height, jobs), _corners(corners, jobs)
    if heights and (lacking := [jobs.titles[x] for x in jobs.names if x not in heights]):
        say(f"No height, and so no metres, for {name_some(lacking)}")

    from facade_jax.inference.parser import load  # Bad arguments are refused before JAX starts.

    with recording(profile):
        parser = load(model, **options)
        kinds.surface_table(parser.classes)  # Refuses an unsuitable model once, not for each photo.
        outcome = _Surveying(jobs, parser, outlines).run()
        with stage("summarise"):
            rows = summaries.summarise(jobs, outcome, heights, parser.classes)
    layouts = {photo: jobs.file(jobs.names[photo], ".layout.json") for photo in outcome.done}
    return Survey(rows, layouts, outcome.failed)


def _heights(given: float | Path | str | None, jobs: Jobs) -> ByPhoto:
    if isinstance(given, Path | str):
        heights = read_photo_table(Path(given).expanduser(), ["height"], jobs.titles)
    else:
        heights = {} if given is None else dict.fromkeys(jobs.names, (float(given),))
    for photo, (height,) in heights.items():
        if not HEIGHTS[0] <= height <= HEIGHTS[1]:
            limits = " to ".join(map(str, HEIGHTS))
            raise FacadeError(f"{photo}: its height is {height:g}, but must be {limits} metres")
    return heights


def _corners(given: Sequence[float] | Path | str | None, jobs: Jobs) -> ByPhoto:
    if isinstance(given, Path | str):
        return read_photo_table(Path(given).expanduser(), CORNERS, jobs.titles)
    if given is None:
        return {}
    numbers = tuple(np.ravel(given).astype(float).tolist())
    if len(numbers) != len(CORNERS) or not all(map(math.isfinite, numbers)):
        raise FacadeError(f"the corners are eight numbers: {','.join(CORNERS)}")
    if len(jobs.names) > 1:
        raise FacadeError("one set of corners fits one photo; for several, give a CSV file")
    return dict.fromkeys(jobs.names, numbers)


class _Surveying(Parsing):
    task = "surveying"

    def __init__(self, jobs: Jobs, parser: "Parser", corners: ByPhoto) -> None:
        super().__init__(jobs, parser)
        self._corners = corners

    def settings(self, path: Path) -> object:
        if read_metadata(path).is_panorama:
            raise FacadeError(f"{path}: is a panorama; a survey needs a perspective view of it")
        place = self._labelme_file(self.jobs.names[path]).parent
        return labelme.way_to(path, place), self._corners.get(path)

    def files(self, name: str) -> list[Path]:
        own = (self.jobs.file(name, x) for x in (".layout.json", ".coco.json", ".report-photo.jpg"))
        return [*super().files(name), *own, self._labelme_file(name)]

    def write(self, path: Path, name: str, photo: np.ndarray, parse: "Parse") -> None:
        lens, latitude, longitude, heading, _ = read_metadata(path)
        try:
            found = find_facades(photo, parse, self.parser, lens, self._corners.get(path))
        except FacadeError as error:
            raise FacadeError(f"{path}: {error}") from error
        super().write(path, name, photo, parse)
        with stage("write"):
            write_picture(self.jobs.file(name, ".report-photo.jpg"), report.preview(photo))
            views = (
                self.jobs.file(name, f".{number}.report-view.jpg") for number in itertools.count(1)
            )
            for facade, picture in found:
                write_picture(next(views), report.drawn_view(picture, facade))
            for stale in itertools.takewhile(Path.exists, views):
                stale.unlink()
            (height, width, _), facades = photo.shape, [x.facade for x in found]
            layout = Layout(path.name, width, height, latitude, longitude, heading, facades)
            layout.write(self.jobs.file(name, ".layout.json"))
        with stage("export"):
            coco.write_part(self.jobs.file(name, ".coco.json"), parse.revision, parse.classes)
            labelme.write_labelme(self._labelme_file(name), path, parse.revision, parse.classes)

    def _labelme_file(self, name: str) -> Path:
        return self.jobs.out.with_name(LABELME) / f"{name}.json"
