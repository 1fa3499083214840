"""One photo's way through a district: from its pixels and rough pose to sightings of walls."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from facade_jax.city.choice import choose_views
from facade_jax.city.correction import Fix, corrected
from facade_jax.city.district import WallMeasures
from facade_jax.city.footprints import Footprints
from facade_jax.city.frontal import WallView
from facade_jax.city.joining import joined
from facade_jax.city.poses import Pose, Station
from facade_jax.city.sightings import Sighting
from facade_jax.city.sightlines import Sightlines
from facade_jax.errors import naming
from facade_jax.imaging.metadata import Metadata, has_sphere_shape, is_round, sphere_of
from facade_jax.imaging.photo import Photo
from facade_jax.imaging.projections import Projection, Pyramid, Sphere
from facade_jax.inference.parse import Parse
from facade_jax.profiling import stage
from facade_jax.progress import warn

TALLER = 1.8


class Look(NamedTuple):
    view: WallView
    parse: Parse
    sighting: Sighting


class Shot(NamedTuple):
    """A photo, and its camera after the correction."""

    pyramid: Pyramid
    fix: Fix
    doubts: tuple[str, ...]


class Placed(NamedTuple):
    """A photo that is yet to be decoded."""

    pose: Pose
    station: Station


class Streets:
    """A district's footprints, ready for any number of cameras and threads."""

    def __init__(self, footprints: Footprints) -> None:
        self.footprints = footprints
        self.sightlines = Sightlines(footprints.walls, footprints.polygons)

    def place(self, pose: Pose, size: tuple[int, int], metadata: Metadata) -> Placed:
        """From a photo's header alone, and so any picture of a panorama's shape counts as one."""
        pose = pose.completed(metadata)
        is_whole = pose.field_of_view == 360 or (not pose.field_of_view and has_sphere_shape(size))
        projection = metadata.sphere or (Sphere(size) if is_whole else pose.pinhole(size, metadata))
        return Placed(pose, Station.of(pose, self.footprints.frame, projection.across))

    def assign(self, photos: Sequence[Placed], views: int) -> list[list[int]]:
        """The walls that each photo is to measure."""
        self.footprints.check_near(*np.reshape([x.pose[:2] for x in photos], (-1, 2)).T)
        with stage("match"):
            return choose_views(self.sightlines, [x.station for x in photos], views)

    def locate(self, photo: Photo, pose: Pose) -> Shot:
        with stage("locate"), naming(photo):
            pyramid = Pyramid(photo.pixels, projection := _projection_of(photo, pose))
            rough = Station.of(pose, self.footprints.frame, projection.across)
            fix = corrected(pyramid, rough, self.sightlines)
        has_lens = (
            isinstance(projection, Sphere) or pose.field_of_view or photo.metadata.focal_length
        )
        doubts = {"rough_pose": not fix.is_confirmed, "assumed_lens": not has_lens}
        return Shot(pyramid, fix, tuple(flag for flag, is_raised in doubts.items() if is_raised))

    def looks(
        self, shot: Shot, walls: Sequence[int], parser: Callable[[WallView], Parse]
    ) -> Iterator[Look]:
        """At each of the walls that is still in sight from the corrected pose."""

        def look(wall: int, top: float) -> Look | None:
            with stage("rectify"):
                view = WallView.of(shot.pyramid, shot.fix, wall, top)
            if view is None:
                return None
            own = Look(view, parse := parser(view), Sighting.of(view, parse, shot.doubts))
            is_guess = math.isnan(self.footprints.walls.heights[wall])
            if is_guess and view.can_rise and own.sighting.reaches_top():
                return look(wall, TALLER * view.extent.top)
            return own

        return filter(None, (look(x, float(self.footprints.walls.heights[x])) for x in walls))

    def measures(self, wall: int, sightings: Sequence[Sighting]) -> WallMeasures:
        walls = self.footprints.walls
        with stage("join"):
            return joined(sightings, float(walls.lengths[wall]), float(walls.heights[wall]))


def _projection_of(photo: Photo, pose: Pose) -> Projection:
    size, metadata = (photo.pixels.shape[0], photo.pixels.shape[1]), photo.metadata
    # Among street photos, no more proof is needed than that its sides meet.
    if pose.field_of_view == 360 or (not pose.field_of_view and is_round(photo.pixels)):
        # Without tags, a panorama that lacks its poles is taken to lack as much of each.
        return metadata.sphere or Sphere(size, top=math.pi * size[0] / size[1])
    sphere = metadata.sphere if pose.field_of_view else sphere_of(photo.pixels, metadata)
    if not (sphere or pose.field_of_view or metadata.focal_length) and has_sphere_shape(size):
        advice = "if it is a panorama, give it a fov of 360 among the poses"
        warn(f"{photo.name} is taken for an ordinary photo, as its sides do not meet; {advice}")
    return sphere or pose.pinhole(size, metadata)
