"""A facade's figures, as one row of a table."""

from typing import Any

import numpy as np

from facade_jax.facade.layout import Facade, Layout
from facade_jax.facade.storeys import count_storeys

COLUMNS = (
    *("photo", "facade", "window_wall_ratio", "visible_window_wall_ratio", "shop_wall_ratio"),
    *("windows", "doors", "balconies", "shops", "floors", "columns", "hidden_share"),
    *("latitude", "longitude", "heading", "flags"),
)
METRIC_COLUMNS = ("height_m", "width_m", "wall_area_m2", "window_area_m2", "shop_area_m2")
CHECK_COLUMNS = ("review", "corrected")
Row = dict[str, Any]
"""A measure that is not known is None."""


def columns(has_metres: bool) -> tuple[str, ...]:
    return (*COLUMNS, *METRIC_COLUMNS * has_metres, "storeys", *CHECK_COLUMNS)


def rows_of(layout: Layout, title: str, height: float | None = None) -> list[Row]:
    """One for each facade, or a blank one. `height` is in metres, from the ground to the eaves."""
    position = {name: getattr(layout, name) for name in ("latitude", "longitude", "heading")}
    blank = dict.fromkeys(columns(has_metres=True)) | {"photo": title} | position
    # The height is that of each plane's largest facade.
    facades, rows = layout.facades, []
    scales = {x.plane: (x.check.height or height or 0) / x.wall.height for x in reversed(facades)}
    for number, facade in enumerate(facades, start=1):
        check = facade.check
        row = blank | {"facade": number, "flags": " ".join(facade.flags)}
        if check.review != "rejected":
            pixel = check.height / facade.wall.height if check.height else scales[facade.plane]
            row |= _figures(facade) | _metric(facade, pixel)
        rows.append(row | {"review": check.review, "corrected": " ".join(check.corrected)})
    return rows or [blank | {"flags": "no_facade"}]


def _figures(facade: Facade) -> Row:
    areas, kinds = facade.areas, [element.kind for element in facade.elements]
    plurals = {"windows": "window", "doors": "door", "balconies": "balcony", "shops": "shop"}
    return {column: kinds.count(kind) for column, kind in plurals.items()} | {
        "window_wall_ratio": _ratio(areas.windows, areas.gross),
        "visible_window_wall_ratio": _ratio(areas.visible_windows, areas.visible_gross),
        "shop_wall_ratio": _ratio(areas.shops, areas.gross),
        "floors": len(facade.floors),
        "columns": len(facade.columns),
        "hidden_share": _ratio(areas.gross - areas.visible_gross, areas.gross),
        "storeys": storeys_of(facade),
    }


def _metric(facade: Facade, pixel: float) -> Row:
    """`pixel` is in metres, or 0 if that is not known."""
    if not pixel:
        return {}
    areas = facade.areas
    square = (area * pixel**2 for area in (areas.gross, areas.windows, areas.shops))
    values = facade.wall.height * pixel, facade.wall.width * pixel, *square
    return {column: round(value, 2) for column, value in zip(METRIC_COLUMNS, values, strict=True)}


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def storeys_of(facade: Facade) -> int:
    rows = facade.wall.bottom - np.reshape(facade.floors, (-1, 2))
    return facade.check.storeys or count_storeys(rows, facade.wall.height)


def height_in_floors(facade: Facade) -> float:
    """The wall's height, in distances from one floor to the next."""
    if facade.check.storeys:
        return facade.check.storeys
    pitches = -np.diff(np.reshape(facade.floors, (-1, 2)).mean(axis=1))
    return facade.wall.height / float(np.median(pitches)) if len(pitches) else 1
