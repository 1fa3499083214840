"""Surveying folders of photos: windows, floors and window-to-wall ratios."""

import itertools
from collections import ChainMap
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from facade_jax.data.datasets.dataset import name_some
from facade_jax.data.metadata import check_perspective, read_metadata
from facade_jax.data.pictures import write_picture
from facade_jax.errors import naming
from facade_jax.export import coco, labelme, report
from facade_jax.facade import kinds, measures
from facade_jax.facade.analysis import find_facades
from facade_jax.facade.layout import Layout
from facade_jax.inference.parse import Parse
from facade_jax.jobs import summaries
from facade_jax.jobs.parsing import Parsing
from facade_jax.jobs.runner import figures
from facade_jax.jobs.runner.figures import ByPhoto, Length, Points
from facade_jax.jobs.runner.jobs import Jobs, Photos
from facade_jax.profiling import recording, stage
from facade_jax.progress import say

if TYPE_CHECKING:
    from facade_jax.inference.parser import Parser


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
    folder = Path(out).expanduser()
    jobs = Jobs(photos, folder, within=summaries.PHOTOS, shard=shard)
    summaries.claim(folder)
    heights, outlines = (
        figures.lengths(height, "height", jobs),
        figures.points(corners, 4, "corners", jobs),
    )
    if heights and (lacking := [jobs.titles[x] for x in jobs.names if x not in heights]):
        say(f"No height, and so no metres, for {name_some(lacking)}")

    from facade_jax.inference.parser import load  # Bad arguments are refused before JAX starts.

    with recording(profile):
        parser = load(model, **options)
        kinds.surface_table(parser.classes)  # Refuses an unsuitable model once, not for each photo.
        work = _Surveying(jobs, parser, outlines)
        outcome, rows = work.run(), None
        job = work.fingerprint, [(name, outlines.get(photo)) for photo, name in jobs.names.items()]
        faults = {jobs.names[photo]: fault for photo, fault in outcome.failed.items()}
        with stage("summarise"), jobs.shard.gathered(folder, job, faults) as parts:
            if parts is not None:
                faults = dict(ChainMap(*parts))
                rows = summaries.summarise(jobs, faults, heights, parser.classes)
    layouts = {photo: jobs.file(jobs.names[photo], ".layout.json") for photo in outcome.done}
    return Survey(rows, layouts, outcome.failed)


class _Surveying(Parsing):
    task = "surveying"
    endings = (*Parsing.endings, ".layout.json", ".coco.json", ".report-photo.jpg")

    def __init__(self, jobs: Jobs, parser: "Parser", corners: ByPhoto) -> None:
        super().__init__(jobs, parser)
        self._corners = corners

    def settings(self, path: Path) -> object:
        place = self._labelme_file(self.jobs.names[path]).parent
        return labelme.way_to(path, place), self._corners.get(path)

    def files(self, name: str) -> list[Path]:
        return [*super().files(name), self._labelme_file(name)]

    def write(self, path: Path, name: str, photo: np.ndarray, parse: Parse) -> None:
        lens, latitude, longitude, heading, _ = metadata = read_metadata(path)
        with naming(path):
            check_perspective(photo, metadata)
            found = find_facades(photo, parse, self.parser, lens, self._corners.get(path))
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
        return self.jobs.out.with_name(summaries.LABELME) / f"{name}.json"
