"""Metres east and north of a district's middle, in which all its geometry is worked out."""

import dataclasses
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    import pyproj

WGS84 = "EPSG:4326"


@dataclasses.dataclass(frozen=True)
class LocalFrame:
    """A transverse Mercator map: true in its angles, and to 0.1% in its lengths for 280 km."""

    latitude: float
    longitude: float

    @classmethod
    def around(cls, latitudes: ArrayLike, longitudes: ArrayLike) -> Self:
        # A mean of directions, which is right across the date line too.
        middle = np.angle(np.exp(1j * np.radians(np.asarray(longitudes))).mean(), deg=True)
        return cls(round(float(np.mean(np.asarray(latitudes))), 3), round(float(middle), 3))

    @cached_property
    def _map(self) -> "pyproj.Proj":
        import pyproj

        return pyproj.Proj(proj="tmerc", lat_0=self.latitude, lon_0=self.longitude, datum="WGS84")

    @property
    def utm_zone(self) -> "pyproj.CRS":
        import pyproj

        zone = int((self.longitude + 180) // 6) % 60 + 1
        return pyproj.CRS.from_epsg((32600 if self.latitude >= 0 else 32700) + zone)

    def points(self, latitudes: ArrayLike, longitudes: ArrayLike) -> np.ndarray:
        """(..., 2): metres east and north."""
        return np.stack(self._map(np.asarray(longitudes), np.asarray(latitudes)), axis=-1)

    def positions(self, points: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Their latitudes and their longitudes."""
        east, north = np.moveaxis(np.asarray(points), -1, 0)
        longitudes, latitudes = self._map(east, north, inverse=True)
        return np.asarray(latitudes), np.asarray(longitudes)

    def azimuths(self, points: ArrayLike, directions: ArrayLike) -> np.ndarray:
        """Of a direction at each point, in degrees clockwise from true north."""
        east, north = np.moveaxis(np.asarray(directions), -1, 0)
        return (np.degrees(np.arctan2(east, north)) + self._convergence(points)) % 360

    def directions(self, points: ArrayLike, azimuths: ArrayLike) -> np.ndarray:
        """(..., 2), of length 1: the inverse of `azimuths`."""
        angles = np.radians(np.asarray(azimuths) - self._convergence(points))
        return np.stack([np.sin(angles), np.cos(angles)], axis=-1)

    def _convergence(self, points: ArrayLike) -> np.ndarray:
        """The azimuth of the frame's y axis, which is 0 only on its middle meridian."""
        latitudes, longitudes = self.positions(points)
        turn = np.tan(np.radians(longitudes - self.longitude)) * np.sin(np.radians(latitudes))
        return np.degrees(np.arctan(turn))
