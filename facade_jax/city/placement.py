"""Between a file's CRS and the local frame."""

import dataclasses
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from facade_jax.building.site import crs_of, is_near
from facade_jax.city.frame import WGS84, LocalFrame
from facade_jax.errors import FacadeError

if TYPE_CHECKING:
    import pyproj

WIDEST = 800_000
"""The metres east or west of the middle at which the frame's lengths are 0.8% too long."""


@dataclasses.dataclass(frozen=True)
class Placement:
    crs: "pyproj.CRS"
    frame: LocalFrame

    @classmethod
    def checked(cls, name: str | int | None, points: np.ndarray) -> Self:
        """`points` has one of each footprint, in the CRS of that name."""
        if name is None:
            raise FacadeError("it does not name its CRS; give that with --crs, such as EPSG:25832")
        crs = crs_of(name)
        if not (crs.is_projected or crs.is_geographic):
            raise FacadeError(f"its CRS, {crs.name}, is not a map's; give the right one with --crs")
        to_degrees, (x, y) = _to_degrees(crs), np.median(points, axis=0)

        def fits(x: float, y: float) -> bool:
            longitude, latitude = to_degrees.transform(x, y)
            if not (abs(latitude) <= 90 and abs(longitude) <= 360):
                return False
            return not crs.area_of_use or is_near(crs.area_of_use.bounds, longitude, latitude)

        if not fits(x, y):
            first = "longitude" if crs.is_geographic else "easting"
            swapped = f"its axes are swapped, and the {first} must come first"
            cause = swapped if fits(y, x) else "give its real CRS with --crs"
            raise FacadeError(f"{x:.8g}, {y:.8g} lies outside {crs.name}; {cause}")
        longitudes, latitudes = to_degrees.transform(*points.T)
        if not (abs(latitudes) <= 90).all():
            raise FacadeError(f"some of its footprints lie outside {crs.name}")
        placement = cls(crs, LocalFrame.around(latitudes, longitudes))
        if not abs(placement.frame.points(latitudes, longitudes)[:, 0]).max() <= WIDEST:
            raise FacadeError(
                f"its footprints lie over {WIDEST // 1000} km from their middle; "
                "remove any strays, and survey one region at a time"
            )
        return placement

    @cached_property
    def _transformer(self) -> "pyproj.Transformer":
        return _to_degrees(self.crs)

    def to_frame(self, points: np.ndarray) -> np.ndarray:
        longitudes, latitudes = self._transformer.transform(points[..., 0], points[..., 1])
        return self.frame.points(latitudes, longitudes)

    def to_file(self, points: np.ndarray) -> np.ndarray:
        latitudes, longitudes = self.frame.positions(points)
        return np.stack(self._transformer.transform(longitudes, latitudes, direction="INVERSE"), -1)


def _to_degrees(crs: "pyproj.CRS") -> "pyproj.Transformer":
    import pyproj

    return pyproj.Transformer.from_crs(crs.to_2d(), WGS84, always_xy=True)
