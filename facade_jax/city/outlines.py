"""Buildings' outlines as a file holds them, and the checks that every format needs."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import shapely

from facade_jax.errors import FacadeError, name_some

if TYPE_CHECKING:
    import pyproj

SMALLEST = 0.25
"""A polygon of fewer square metres is a slip of the pen."""


class Outlines(NamedTuple):
    ids: list[str]
    shapes: np.ndarray
    """Shapely geometries in the file's CRS, with the easting or longitude first."""
    crs: "str | pyproj.CRS | None"


def checked_ids(values: Sequence[Any], field: str) -> list[str]:
    ids = [_as_text(value) for value in values]
    advice = "name a field that tells them apart with --id-field"
    if lacking := [number for number, x in enumerate(ids, start=1) if not x.strip()]:
        raise FacadeError(f"no {field!r} for footprint {name_some(lacking)}; {advice}")
    if len(set(ids)) < len(ids):
        repeated = (repr(x) for x, count in Counter(ids).items() if count > 1)
        raise FacadeError(f"several footprints have the {field} {name_some(repeated)}; {advice}")
    return ids


def _as_text(value: Any) -> str:
    """A Shapefile holds long whole numbers as reals."""
    if isinstance(value, float):
        return "" if np.isnan(value) else np.format_float_positional(value, trim="-")
    return "" if value is None else str(value)


def valid_polygons(shapes: np.ndarray, smallest: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """The single polygons that they consist of, and the index of each one's shape."""
    shapes = shapes.copy()
    shapes[~np.isfinite(shapely.length(shapes))] = None
    broken = ~shapely.is_valid(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    owners = np.arange(len(shapes))
    while (shapely.get_type_id(shapes) > shapely.GeometryType.POLYGON).any():
        shapes, places = shapely.get_parts(shapes, return_index=True)
        owners = owners[places]
    is_large = shapely.area(shapes) > smallest
    return shapes[is_large], owners[is_large]


def no_such_field(field: str, fields: Sequence[str]) -> FacadeError:
    advice = f"name one of {name_some(fields, 12)} with --id-field" if fields else "add one"
    return FacadeError(f"the footprints have no field {field!r} for their ids; {advice}")
