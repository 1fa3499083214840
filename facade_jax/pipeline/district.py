"""A district in memory, from its photos and footprints to the measures of its walls."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facade_jax.city.choice import checked_views
from facade_jax.city.district import District
from facade_jax.city.footprints import Footprints
from facade_jax.city.looking import Placed, Streets
from facade_jax.city.poses import Pose
from facade_jax.city.sightings import Sighting
from facade_jax.errors import FacadeError, naming
from facade_jax.export.district import FILES, write_district
from facade_jax.facade.measures import Row
from facade_jax.imaging.photo import PhotoLike, header_of, open_photo
from facade_jax.threads import map_photos

if TYPE_CHECKING:
    from facade_jax.inference.parser import Parser


class MeasuredDistrict(District):
    """A district's footprints, and what the photos show of each wall."""

    def rows(self) -> list[Row]:
        """The rows of `buildings.csv`. `wall_rows()` gives those of `walls.csv`."""
        return list(self.building_rows())

    def save(self, folder: Path | str, replace: bool = False) -> Path:
        """Writes its tables and models. It refuses to write over any, unless `replace` is true."""
        folder = Path(folder).expanduser()
        if not replace and (taken := [x for x in FILES if os.path.lexists(folder / x)]):
            raise FacadeError(f"{folder / taken[0]}: exists; give another folder, or replace=True")
        write_district(folder.joinpath, self)
        return folder

    def counts(self) -> tuple[int, int]:
        """The walls that have a ratio, and their buildings."""
        walls = [at for at, own in self.measured.items() if own.window_wall_ratio is not None]
        return len(walls), len(set(self.footprints.walls.buildings[walls]))


def district_of(
    given: Iterable[PhotoLike],
    footprints: Footprints,
    poses: Sequence[Sequence[float | None] | None] | None,
    views: int,
    parser: "Parser",
) -> MeasuredDistrict:
    if any(isinstance(x, str) or not isinstance(x, Iterable | None) for x in (given, poses)):
        raise FacadeError("give lists of photos and poses here; for folders, call `survey`")
    photos = list(given)
    poses = [None] * len(photos) if poses is None else poses
    if len(poses) != len(photos):
        raise FacadeError(f"there are {len(photos)} photos, but {len(poses)} poses")
    streets, placed = Streets(footprints), list[Placed]()
    for number, (photo, pose) in enumerate(zip(photos, poses, strict=True), start=1):
        header = header_of(photo)
        with naming(photo if isinstance(photo, str | os.PathLike) else f"photo {number}"):
            placed.append(streets.place(_pose_of(pose), *header))
    chosen = streets.assign(placed, checked_views(views))

    def sight(at: int) -> dict[int, Sighting]:
        shot = streets.locate(open_photo(photos[at]), placed[at].pose)
        looks = streets.looks(shot, chosen[at], lambda view: parser(view.picture))
        return {look.view.wall: look.sighting for look in looks}

    # A wall is joined after its last photo, so that only those still to be finished take memory.
    last = {wall: at for at, walls in enumerate(chosen) for wall in walls}
    waiting, measured = defaultdict[int, list[Sighting]](list), {}
    needed = [at for at, walls in enumerate(chosen) if walls]
    for at, sightings in map_photos("surveying", sight, needed, parser.photos_at_once):
        for wall, sighting in sightings.items():
            waiting[wall].append(sighting)
        for wall in (x for x in chosen[at] if last[x] == at and x in waiting):
            measured[wall] = streets.measures(wall, waiting.pop(wall))
    return MeasuredDistrict(footprints, measured)


def _pose_of(given: Sequence[float | None] | None) -> Pose:
    try:
        numbers = np.array(() if given is None else given, float).tolist()
        return Pose(*(None if np.isnan(x) else x for x in numbers))
    except (TypeError, ValueError) as error:
        raise FacadeError(f"a pose is a latitude, longitude and heading, not {given!r}") from error
