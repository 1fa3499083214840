"""A facade's figures, as one row of a table."""

from typing import Any

import numpy as np

from facade_jax.facade.layout import Facade, Layout

COLUMNS = (
    *("photo", "facade", "window_wall_ratio", "visible_window_wall_ratio", "shop_wall_ratio"),
    *("windows", "doors", "balconies", "shops", "floors", "columns", "hidden_share"),
    *("latitude", "longitude", "heading", "flags"),
)
METRIC_COLUMNS = ("height_m", "width_m", "wall_area_m2", "window_area_m2", "shop_area_m2")
Row = dict[str, Any]
"""A measure that is not known is None."""


def columns(has_metres: bool) -> tuple[str, ...]:
    return COLUMNS + METRIC_COLUMNS * has_metres


def rows_of(layout: Layout, title: str, height: float | None = None) -> list[Row]:
    """One for each facade, or a blank one. `height` is in metres, from the ground to the eaves."""
    position = {name: getattr(layout, name) for name in ("latitude", "longitude", "heading")}
    blank = dict.fromkeys((*COLUMNS, *METRIC_COLUMNS)) | {"photo": title} | position
    # The height is that of each plane's largest facade.
    scales = {x.plane: (height or 0) / x.wall.height for x in reversed(layout.facades)}
    rows = [
        blank | {"facade": number} | _figures(facade) | _metric(facade, scales[facade.plane])
        for number, facade in enumerate(layout.facades, start=1)
    ]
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
        "flags": " ".join(facade.flags),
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


def height_in_floors(facade: Facade) -> float:
    """The wall's height, in distances from one floor to the next."""
    pitches = -np.diff(np.mean(facade.floors, axis=1))
    return facade.wall.height / float(np.median(pitches)) if len(pitches) else 1
