"""Buildings' outlines as a file holds them, and the checks that every format needs."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from facade_jax.errors import FacadeError, name_some


class Outlines(NamedTuple):
    ids: list[str]
    shapes: np.ndarray
    """Shapely geometries in the file's CRS, with the easting or longitude first."""
    crs: str | None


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


def no_such_field(field: str, fields: Sequence[str]) -> FacadeError:
    advice = f"name one of {name_some(fields, 12)} with --id-field" if fields else "add one"
    return FacadeError(f"the footprints have no field {field!r} for their ids; {advice}")
