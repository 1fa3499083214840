"""Where a camera stood and where it pointed, as far as its owner knows."""

import math
from typing import NamedTuple, Self

import numpy as np

from facade_jax.city.frame import LocalFrame
from facade_jax.errors import FacadeError
from facade_jax.facade.camera import USUAL_LENS, Camera
from facade_jax.imaging.metadata import Metadata
from facade_jax.imaging.projections import Pinhole, bearings_of


class Pose(NamedTuple):
    """A camera's place in WGS 84. What is None is taken from the photo's EXIF and XMP."""

    latitude: float | None = None
    longitude: float | None = None
    heading: float | None = None
    """Of the picture's centre, in degrees clockwise from true north."""
    field_of_view: float | None = None
    """In degrees, across the picture's longer side. 360 makes it a panorama."""

    def completed(self, metadata: Metadata) -> Self:
        """With the place and the heading, or else a fault that says what is missing."""
        place = self if self.latitude is not None else metadata
        latitude, longitude = place.latitude, place.longitude
        heading = metadata.heading if self.heading is None else self.heading
        if latitude is None or longitude is None or heading is None:
            lacking = "position" if latitude is None or longitude is None else "true heading"
            raise FacadeError(f"has no {lacking}, either in its EXIF or among the poses")
        return type(self)(latitude, longitude, heading, self.field_of_view).checked()

    def checked(self) -> Self:
        latitude, longitude, heading, field = (0 if x is None else x for x in self)
        if not (abs(latitude) <= 90 and abs(longitude) <= 360):
            raise FacadeError(f"{latitude}, {longitude} is not a latitude and longitude in degrees")
        if not abs(heading) <= 360:
            raise FacadeError(f"a heading is in degrees up to 360, not {heading}")
        if not (self.field_of_view is None or 5 <= field <= 150 or field == 360):
            raise FacadeError(f"a field of view is from 5 to 150 degrees, or 360, not {field}")
        return self

    def pinhole(self, size: tuple[int, int], metadata: Metadata) -> Pinhole:
        if self.field_of_view:
            return Pinhole(size, max(size) / 2 / math.tan(math.radians(self.field_of_view) / 2))
        camera = Camera(size, metadata.focal_length or USUAL_LENS)
        return Pinhole(size, camera.lens * camera.pixels_a_millimetre)


class Station(NamedTuple):
    """A camera in a district's local frame."""

    place: np.ndarray
    bearing: float
    across: float
    """The angle that it sees from left to right. Both angles are in radians."""

    @classmethod
    def of(cls, pose: Pose, frame: LocalFrame, across: float) -> Self:
        place = frame.points(np.array(pose.latitude), np.array(pose.longitude))
        direction = frame.directions(place, np.array(pose.heading))
        return cls(place, float(bearings_of(direction)), across)

    def pose(self, frame: LocalFrame) -> Pose:
        heading = frame.azimuths(self.place, (math.sin(self.bearing), math.cos(self.bearing)))
        latitude, longitude = (round(float(x), 7) for x in frame.positions(self.place))
        return Pose(latitude, longitude, round(float(heading), 2))
