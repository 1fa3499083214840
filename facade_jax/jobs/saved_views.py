"""The files in which a district survey keeps one photo's views, until they are joined."""

import dataclasses
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from facade_jax.city.eaves import wall_in_view
from facade_jax.city.footprints import Footprints
from facade_jax.city.frontal import Extent
from facade_jax.city.looking import Look, Shot, Streets
from facade_jax.city.poses import Pose
from facade_jax.city.sightings import Sighting
from facade_jax.errors import FacadeError
from facade_jax.files import expecting, read_json, write_json
from facade_jax.imaging.image_files import open_image, write_image
from facade_jax.imaging.pictures import draw_outlines, write_picture
from facade_jax.imaging.results import GENERATOR
from facade_jax.jobs.runner import Drafts
from facade_jax.pipeline.scene import scene_of
from facade_jax.profiling import stage

VIEWS_FILE, FORMAT_VERSION = "photos/{}.views.json", 1
SAME_PLACE = 0.15
"""A wall whose ends have moved by fewer metres is still the same wall."""


@dataclasses.dataclass(frozen=True)
class SavedView:
    number: int
    ends: list[float]
    """The latitude and longitude of its wall's left foot, and of the right."""
    extent: Extent
    eye: float
    doubts: tuple[str, ...]
    row: dict[str, Any]
    """What this view alone gives, as in `facades.csv`."""

    @property
    def picture(self) -> str:
        return f"photos/{{}}.{self.number}.view.jpg"

    @property
    def plain_picture(self) -> str:
        return f"photos/{{}}.{self.number}.front.jpg"

    @property
    def cells(self) -> str:
        return f"photos/{{}}.{self.number}.cells.png"

    def sighting(self, path_of: Callable[[str], Path]) -> Sighting:
        with open_image(path_of(self.cells)) as image:
            return Sighting(np.asarray(image.convert("L")), self.extent, self.eye, self.doubts)

    def wall_among(self, streets: Streets) -> int | None:
        return wall_at(self.ends, streets)


@dataclasses.dataclass(frozen=True)
class SavedViews:
    given: Pose
    corrected: Pose | None
    """None for a photo that was not needed."""
    views: list[SavedView]


def ends_of(footprints: Footprints, walls: np.ndarray) -> np.ndarray:
    feet = footprints.walls.feet(walls)
    return np.stack(footprints.frame.positions(feet), axis=-1).reshape(-1, 4)


def wall_at(ends: list[float], streets: Streets) -> int | None:
    """None if the footprints have changed there."""
    start, end = streets.footprints.frame.points(ends[::2], ends[1::2])
    near, walls = streets.sightlines.around(start, SAME_PLACE).indices, streets.footprints.walls
    misses = np.linalg.norm([walls.starts[near] - start, walls.ends[near] - end], axis=2)
    return next(iter(near[misses.max(axis=0) <= SAME_PLACE].tolist()), None)


def write_views(
    drafts: Drafts,
    streets: Streets,
    pose: Pose,
    shot: Shot | None,
    looks: Iterable[Look],
) -> None:
    views = []
    for number, look in enumerate(looks, start=1):
        view, _, sighting = look
        ends = ends_of(streets.footprints, np.array([view.wall]))[0].tolist()
        row, picture = _described(look, float(streets.footprints.walls.lengths[view.wall]))
        views.append(
            own := SavedView(number, ends, view.extent, sighting.eye, sighting.doubts, row)
        )
        with stage("write"):
            write_picture(drafts(own.picture), picture)
            write_picture(drafts(own.plain_picture), view.picture)
            write_image(drafts(own.cells), Image.fromarray(sighting.cells))
    corrected = shot and shot.fix.station.pose(streets.footprints.frame)
    header = {"generator": GENERATOR, "format_version": FORMAT_VERSION}
    fields = dataclasses.asdict(SavedViews(pose, corrected, views))
    write_json(drafts(VIEWS_FILE), header | fields, indent=None)


def read_views(path: Path) -> SavedViews:
    import msgspec

    fields = read_json(path)
    with expecting("a photo's views from `survey`", path):
        if (version := fields["format_version"]) > FORMAT_VERSION:
            raise FacadeError(f"{path}: format version {version} needs a newer facade-jax")
        return msgspec.convert(fields, SavedViews)


def _described(look: Look, length: float) -> tuple[dict[str, Any], np.ndarray]:
    """The part of its wall that the view shows, measured as any frontal photo is, and outlined."""
    picture = look.parse.overlay()
    if (box := wall_in_view(look.sighting, length)) is None:
        return {"flags": "no_facade"}, picture
    corners = box.corners
    scene = scene_of(look.parse, corners.ravel().tolist())
    row = dataclasses.replace(scene, height=box.height / look.view.extent.scale).rows()[0]
    return row, draw_outlines(picture, [corners], (255, 255, 255), 2)
