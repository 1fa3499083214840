"""A district's footprints, from any file that holds them, cut into walls."""

import dataclasses
from functools import cached_property
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import ArrayLike

from facade_jax.city.frame import LocalFrame
from facade_jax.city.gis_files import read_gis_file
from facade_jax.city.lod2 import reading
from facade_jax.city.lod2.heights import with_heights
from facade_jax.city.lod2.model import CityModel
from facade_jax.city.outlines import SMALLEST, Outlines, valid_polygons
from facade_jax.city.party_walls import with_party_walls
from facade_jax.city.placement import Placement, named_crs
from facade_jax.city.runs import bounds_of
from facade_jax.city.walls import Walls, walls_of
from facade_jax.errors import FacadeError, name_some, naming
from facade_jax.files import expecting
from facade_jax.progress import warn

CITYGML = (".gml", ".xml", ".citygml")
SUFFIXES = (".geojson", ".json", ".cityjson", ".gpkg", ".shp", ".zip", *CITYGML)
IN_SIGHT = 500
"""A camera that is more metres from every footprint belongs to another district."""


@dataclasses.dataclass(frozen=True, eq=False)
class Footprints:
    ids: list[str]
    outlines: np.ndarray
    """Each one's shape as WKB, in the file's own CRS."""
    placement: Placement
    polygons: np.ndarray
    """Shapely polygons in the local frame, as `walls.polygons` counts them."""
    walls: Walls
    model: CityModel | None = None
    """Whose buildings they are, in the same order, if they came from a city model."""
    path: Path | None = None
    """The file that they were read from."""

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Footprints: {len(self)} buildings, {len(self.walls)} walls>"

    @property
    def frame(self) -> LocalFrame:
        return self.placement.frame

    @cached_property
    def azimuths(self) -> np.ndarray:
        """Of each wall's outward normal, in degrees clockwise from true north."""
        return self.frame.azimuths(self.walls.starts, self.walls.normals)

    @cached_property
    def _bounds(self) -> np.ndarray:
        return bounds_of(self.walls.buildings, len(self))

    def walls_of(self, building: int) -> range:
        return range(*self._bounds[building : building + 2])

    def number_of(self, wall: int) -> int:
        """As in `walls.csv`, which counts each building's walls from 1."""
        return int(wall - self._bounds[self.walls.buildings[wall]]) + 1

    def check_near(self, latitudes: ArrayLike, longitudes: ArrayLike) -> None:
        """That some camera stands among them. Only this shows most swaps of the two angles."""
        tree = shapely.STRtree(self.polygons)

        def is_near(north: ArrayLike, east: ArrayLike) -> bool:
            points = self.frame.points(north, east).reshape(-1, 2)
            points = shapely.points(points[np.isfinite(points).all(axis=1)])
            return any(tree.query_nearest(x, IN_SIGHT).size for x in points)

        if np.size(latitudes) and not is_near(latitudes, longitudes):
            place = f"latitude {self.frame.latitude}, longitude {self.frame.longitude}"
            swapped = "latitude and longitude are swapped, in the footprints or in the poses"
            cause = swapped if is_near(longitudes, latitudes) else "check their CRS, and the poses"
            raise FacadeError(f"no photo was taken near the footprints, at {place}; {cause}")


def read_footprints(
    path: Path | str, id_field: str = "id", crs: str | int | None = None, layer: str | None = None
) -> Footprints:
    """`crs` goes before the file's own, and `layer` chooses among a GeoPackage's."""
    path = Path(path).expanduser()
    with naming(path):
        if not path.is_file():
            raise FacadeError("is a folder; give one file" if path.is_dir() else "no such file")
        if path.suffix.lower() not in SUFFIXES:
            raise FacadeError(f"footprints are read from {', '.join(SUFFIXES)}")
        if path.suffix.lower() in CITYGML:
            model = reading.read_citygml(path, crs)
        elif reading.is_cityjson(path):
            model = reading.read_cityjson(path, crs)
        else:
            outlines = read_gis_file(path, id_field, layer)
            return footprints_of(outlines._replace(crs=str(crs or "") or outlines.crs), path=path)
        with expecting("a city model", path):
            outlines = reading.outlines_of(model, id_field)
        return footprints_of(outlines, model, path)


def footprints_of(
    outlines: Outlines, model: CityModel | None = None, path: Path | None = None
) -> Footprints:
    ids, shapes, crs = outlines
    corners = shapely.bounds(shapes)[shapely.get_dimensions(shapes) == 2, :2]
    if not len(corners := corners[np.isfinite(corners).all(axis=1)]):
        raise FacadeError("it holds no polygons")
    placement = Placement.checked(named_crs(crs), corners)
    parts, owners = shapes, np.arange(len(ids))
    if model:
        parts, owners = shapely.get_parts(shapes, return_index=True)
        shapes = np.array([shapely.union_all(shapely.get_parts(x)) for x in shapes])
    polygons, places = valid_polygons(shapely.transform(parts, placement.to_frame), SMALLEST)
    if not len(polygons):
        raise FacadeError(f"its footprints are tiny; is its CRS really {placement.crs.name}?")
    if len(lacking := np.setdiff1d(np.arange(len(ids)), owners[places])):
        warn(f"No outline, and so no walls, for {name_some(ids[x] for x in lacking)}")
    walls = walls_of(polygons, owners[places])
    if model:
        walls = with_heights(walls, places, model, placement)
    walls = with_party_walls(walls, polygons)
    return Footprints(ids, shapely.to_wkb(shapes), placement, polygons, walls, model, path)
