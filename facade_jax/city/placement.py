"""Between a file's CRS and the local frame."""

import dataclasses
import functools
from typing import TYPE_CHECKING, Self

import numpy as np

from facade_jax.building.site import crs_of, is_near, site_of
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
    def checked(cls, crs: "pyproj.CRS", points: np.ndarray) -> Self:
        """`points` has one of each footprint."""
        x, y = np.median(points, axis=0)
        if not is_within(crs, x, y):
            first = "longitude" if crs.is_geographic else "easting"
            swapped = f"its axes are swapped, and the {first} must come first"
            cause = swapped if is_within(crs, y, x) else "give its real CRS with --crs"
            raise FacadeError(f"{x:.8g}, {y:.8g} lies outside {crs.name}; {cause}")
        longitudes, latitudes = reprojected(points, crs, WGS84).T
        if not (abs(latitudes) <= 90).all():
            raise FacadeError(f"some of its footprints lie outside {crs.name}")
        placement = cls(crs, LocalFrame.around(latitudes, longitudes))
        if not abs(placement.frame.points(latitudes, longitudes)[:, 0]).max() <= WIDEST:
            raise FacadeError(
                f"its footprints lie over {WIDEST // 1000} km from their middle; "
                "remove any strays, and survey one region at a time"
            )
        return placement

    def to_frame(self, points: np.ndarray) -> np.ndarray:
        degrees = reprojected(points, self.crs, WGS84)
        return self.frame.points(degrees[..., 1], degrees[..., 0])

    def to_file(self, points: np.ndarray) -> np.ndarray:
        degrees = np.stack(self.frame.positions(points)[::-1], axis=-1)
        return reprojected(degrees, self.crs, WGS84, "INVERSE")

    def metric_crs(self) -> "pyproj.CRS":
        """The file's if a 3-D model can stand on it, and otherwise the UTM zone."""
        x, y = self.to_file(np.zeros(2))
        try:
            return crs_of(str(site_of((x, y, x + 10, y), self.crs.to_2d().to_wkt()).epsg))
        except FacadeError:
            return self.frame.utm_zone


def named_crs(name: "str | int | pyproj.CRS | None") -> "pyproj.CRS":
    if name is None:
        raise FacadeError("it does not name its CRS; give that with --crs, such as EPSG:25832")
    crs = crs_of(str(name))
    if not (crs.is_projected or crs.is_geographic):
        raise FacadeError(f"its CRS, {crs.name}, is not a map's; give the right one with --crs")
    return crs


def is_within(crs: "pyproj.CRS", x: float, y: float) -> bool:
    longitude, latitude = reprojected(np.array([x, y]), crs, WGS84)
    if not (abs(latitude) <= 90 and abs(longitude) <= 360):
        return False
    # A CRS from a Shapefile's or a compound one may have no area of its own.
    area = crs.area_of_use or crs_of(crs.to_2d().to_epsg() or WGS84).area_of_use
    return not area or is_near(area.bounds, longitude, latitude)


def reprojected(
    points: np.ndarray, source: "pyproj.CRS", target: "pyproj.CRS | str", way: str = "FORWARD"
) -> np.ndarray:
    """(..., 2), with the easting or the longitude first."""
    transformer = _transformer(source.srs, getattr(target, "srs", target))
    return np.stack(transformer.transform(points[..., 0], points[..., 1], direction=way), axis=-1)


@functools.lru_cache(8)
def _transformer(source: str, target: str) -> "pyproj.Transformer":
    import pyproj

    return pyproj.Transformer.from_crs(crs_of(source).to_2d(), crs_of(target), always_xy=True)
