"""Where a building stands on the map."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from facade_jax.errors import FacadeError

if TYPE_CHECKING:
    import pyproj

TRUE_SCALE = 0.01
"""How far a map's metre may be from the ground's."""


class Site(NamedTuple):
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The easting, northing and elevation of the wall's left foot, as seen from the street."""
    direction: tuple[float, float] = (1.0, 0.0)
    """From there along the wall, of length 1."""
    width: float | None = None
    epsg: int | None = None
    vertical: str | None = None
    """The name of the heights' CRS, where `epsg` is the map's alone."""

    @property
    def axes(self) -> np.ndarray:
        """A row for each of the building's x, y and z: its direction on the map."""
        east, north = self.direction
        return np.array([(east, north, 0), (0, 0, 1), (north, -east, 0)])


def site_of(ground: Sequence[float], crs: str | int, elevation: float = 0) -> Site:
    """`ground` is the easting and northing of the wall's left foot, and then of its right."""
    import pyproj

    whole = crs_of(crs)
    system, *heights = whole.sub_crs_list or [whole]
    advice = "give the ground corners in a projected CRS in metres, such as their UTM zone"
    in_metres = all(x.unit_name == "metre" and x.direction != "down" for x in whole.axis_info)
    if not (system.is_projected and in_metres and system.to_epsg()):
        raise FacadeError(f"{crs} ({whole.name}) will not do; {advice}")

    east, north, other_east, other_north = ground
    projection = pyproj.Proj(system)
    longitude, latitude = projection(east, north, inverse=True)
    if (area := system.area_of_use) and not is_near(area.bounds, longitude, latitude):
        raise FacadeError(f"{east}, {north} lies outside {system.name}; is the easting first?")
    if abs(projection.get_factors(longitude, latitude).parallel_scale - 1) > TRUE_SCALE:
        raise FacadeError(f"{system.name} is not true to scale there; {advice}")
    if not 1 <= (width := math.hypot(other_east - east, other_north - north)) <= 1000:
        raise FacadeError(f"the ground corners are {width:g} metres apart, not from 1 to 1000")
    direction = (other_east - east) / width, (other_north - north) / width
    # Not every pair of a map and its heights has a code, and CityJSON takes only one.
    vertical = None if (epsg := whole.to_epsg()) else heights[0].name
    return Site((east, north, elevation), direction, width, epsg or system.to_epsg(), vertical)


def crs_of(name: str | int) -> "pyproj.CRS":
    import pyproj

    try:
        return pyproj.CRS(f"EPSG:{name}" if str(name)[:1].isdigit() else name)
    except pyproj.exceptions.CRSError as error:
        raise FacadeError(f"{name!r} is not a known CRS; give a code such as EPSG:25832") from error


def is_near(bounds: Sequence[float], longitude: float, latitude: float) -> bool:
    """Within three degrees, since a country often uses one zone beyond its edges."""
    west, south, east, north = bounds
    return (longitude - west + 3) % 360 <= (east - west) % 360.001 + 6 and (
        south - 3 <= latitude <= north + 3
    )
