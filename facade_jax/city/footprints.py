"""A district's footprints, from any file that holds them, cut into walls."""

import dataclasses
from functools import cached_property
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import ArrayLike

from facade_jax.city.frame import LocalFrame
from facade_jax.city.gis_files import read_gis_file
from facade_jax.city.outlines import Outlines
from facade_jax.city.party_walls import with_party_walls
from facade_jax.city.placement import Placement
from facade_jax.city.runs import bounds_of
from facade_jax.city.walls import Walls, walls_of
from facade_jax.errors import FacadeError, name_some, naming
from facade_jax.progress import warn

SUFFIXES = (".geojson", ".json", ".gpkg", ".shp", ".zip")
SMALLEST = 0.25
"""A polygon of fewer square metres is a slip of the pen."""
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
    path = Path(path)
    with naming(path):
        if not path.is_file():
            raise FacadeError("no such file")
        if path.suffix.lower() not in SUFFIXES:
            raise FacadeError(f"footprints are read from {', '.join(SUFFIXES)}")
        outlines = read_gis_file(path, id_field, layer)
        return footprints_of(outlines._replace(crs=str(crs) if crs else outlines.crs))


def footprints_of(outlines: Outlines) -> Footprints:
    ids, shapes, crs = outlines
    corners = shapely.bounds(shapes)[shapely.get_dimensions(shapes) == 2, :2]
    if not len(corners := corners[np.isfinite(corners).all(axis=1)]):
        raise FacadeError("it holds no polygons")
    placement = Placement.checked(crs, corners)
    polygons, buildings = valid_polygons(shapely.transform(shapes, placement.to_frame))
    if not len(polygons):
        raise FacadeError(f"its footprints are tiny; is its CRS really {placement.crs.name}?")
    if len(lacking := np.setdiff1d(np.arange(len(ids)), buildings)):
        warn(f"No outline, and so no walls, for {name_some(ids[x] for x in lacking)}")
    walls = with_party_walls(walls_of(polygons, buildings), polygons)
    return Footprints(ids, shapely.to_wkb(shapes), placement, polygons, walls)


def valid_polygons(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The single polygons that they consist of, and the index of each one's shape."""
    shapes = np.where(np.isfinite(shapely.length(shapes)), shapes, None)
    broken = ~shapely.is_valid(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    owners = np.arange(len(shapes))
    while (shapely.get_type_id(shapes) > shapely.GeometryType.POLYGON).any():
        shapes, places = shapely.get_parts(shapes, return_index=True)
        owners = owners[places]
    is_large = shapely.area(shapes) >= SMALLEST
    return shapes[is_large], owners[is_large]
