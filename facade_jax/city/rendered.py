"""A rendered town as a survey meets it: footprints on a map, tilted photos and rough poses."""

import dataclasses
import math
from functools import cached_property

import cv2
import numpy as np
import shapely

from facade_jax.city.footprints import Footprints, footprints_of
from facade_jax.city.frame import WGS84, LocalFrame
from facade_jax.city.outlines import Outlines
from facade_jax.city.poses import Pose, Station
from facade_jax.data.synthesis.district import Town
from facade_jax.data.synthesis.street_view import StreetView, render_street_view
from facade_jax.imaging.metadata import Metadata
from facade_jax.imaging.projections import Projection, Sphere

FRAME = LocalFrame(47.6, 9.4)
"""In Lake Constance, so that nobody takes it for a real street."""


@dataclasses.dataclass(frozen=True, eq=False)
class RenderedDistrict:
    town: Town
    seed: int
    width: int = 4096
    """Of each panorama."""
    metres_off: float = 2
    degrees_off: float = 3
    """The poses' errors are normal, with these root mean squares."""
    tilt: float = 2
    """The same for each camera's pitch and its roll, in degrees."""
    field_of_view: float | None = None
    """With one, the photos are ordinary ones, and look a little upwards."""

    @cached_property
    def projection(self) -> Projection:
        if self.field_of_view:
            size = 3 * self.width // 16, self.width // 4
            return Pose(field_of_view=self.field_of_view).pinhole(size, Metadata())
        return Sphere((self.width // 2, self.width))

    @cached_property
    def outlines(self) -> Outlines:
        corners = np.array([house.corners for house in self.town.houses])
        shapes = shapely.polygons(np.stack(FRAME.positions(corners)[::-1], axis=-1))
        return Outlines([house.id for house in self.town.houses], np.array(shapes), WGS84)

    @cached_property
    def footprints(self) -> Footprints:
        return footprints_of(self.outlines)

    @cached_property
    def poses(self) -> list[Pose]:
        spread = *[self.metres_off / math.sqrt(2)] * 2, self.degrees_off
        rough = np.random.default_rng(self.seed).normal(self.town.stops, spread)
        each = np.c_[*FRAME.positions(rough[:, :2]), rough[:, 2] % 360]
        return [Pose(*x)._replace(field_of_view=self.field_of_view) for x in each.round(7).tolist()]

    def true_station(self, number: int) -> Station:
        stop = self.town.stops[number]
        pose = Pose(*np.array([*FRAME.positions(stop[:2]), stop[2]]).tolist())
        return Station.of(pose, self.footprints.frame, self.projection.across)

    def view(self, number: int) -> StreetView:
        rng = np.random.default_rng([self.seed, number])
        eye, tilt = rng.uniform(1.8, 2.8), np.radians([*rng.normal(0, self.tilt, 2), 0])
        level = render_street_view(self.town, self.town.stops[number], eye, self.width, rng)
        tilt[0] += math.radians(18 if self.field_of_view else 0)
        return level.through(self.projection, cv2.Rodrigues(tilt)[0]) if tilt.any() else level
