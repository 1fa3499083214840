"""A facade's figures, as one row of a table."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from facade_jax.facade.layout import Facade, Layout
from facade_jax.facade.scale import estimated_height
from facade_jax.facade.storeys import count_storeys, front_door
from facade_jax.facade.surfaces import LEAST_SEEN

COLUMNS = (
    *("photo", "facade", "window_wall_ratio", "visible_window_wall_ratio", "shop_wall_ratio"),
    *("windows", "doors", "balconies", "shops", "floors", "columns", "hidden_share"),
    *("latitude", "longitude", "heading", "flags"),
)
METRIC_COLUMNS = ("height_m", "width_m", "wall_area_m2", "window_area_m2", "shop_area_m2")
ESTIMATED_COLUMNS = tuple(f"estimated_{name}" for name in METRIC_COLUMNS)
CHECK_COLUMNS = ("review", "corrected")
INTERVAL_COLUMNS = ("ratio_low", "ratio_high")
Row = dict[str, Any]
"""A measure that is not known is None."""


class Sizes(NamedTuple):
    """In the view's pixels, and first those of `METRIC_COLUMNS`."""

    height: float
    width: float
    gross: int
    windows: int | None
    shops: int | None
    door: float


def columns(has_metres: bool) -> tuple[str, ...]:
    first = *COLUMNS, *METRIC_COLUMNS * has_metres, "storeys", *CHECK_COLUMNS
    return (*first, "glazing_ratio", *INTERVAL_COLUMNS, *ESTIMATED_COLUMNS)


def rows_of(
    layout: Layout,
    title: str,
    height: float | None = None,
    facade_heights: Mapping[int, float] | None = None,
) -> list[Row]:
    """One for each facade, or a blank one. Heights are in metres, from the ground to the eaves.

    `height` is that of each plane's largest facade, and `facade_heights` go by number, before it.
    """
    position = {name: getattr(layout, name) for name in ("latitude", "longitude", "heading")}
    blank = dict.fromkeys(columns(has_metres=True)) | {"photo": title} | position
    rows, scales = [], dict[int, float]()
    for number, facade in enumerate(layout.facades, start=1):
        check = facade.check
        own = check.height or (facade_heights or {}).get(number)
        shared = scales.setdefault(facade.plane, (own or height or 0) / facade.wall.height)
        row = blank | {"facade": number, "flags": " ".join(facade.flags)}
        if check.review != "rejected":
            row |= _figures(facade) | _metric(facade, own / facade.wall.height if own else shared)
        rows.append(row | {"review": check.review, "corrected": " ".join(check.corrected)})
    return rows or [blank | {"flags": "no_facade"}]


def _figures(facade: Facade) -> Row:
    areas, kinds = facade.areas, [element.kind for element in facade.elements]
    plurals = {"windows": "window", "doors": "door", "balconies": "balcony", "shops": "shop"}
    figures: Row = {column: kinds.count(kind) for column, kind in plurals.items()} | {
        "floors": len(facade.floors),
        "columns": len(facade.columns),
        "hidden_share": _ratio(areas.gross - areas.visible_gross, areas.gross),
        "storeys": storeys_of(facade),
    }
    if not _shows(facade):
        return figures
    figures |= zip(INTERVAL_COLUMNS, interval_of(facade) or (), strict=False)
    return figures | {
        "window_wall_ratio": _ratio(areas.windows, areas.gross),
        "visible_window_wall_ratio": _ratio(areas.visible_windows, areas.visible_gross),
        "shop_wall_ratio": _ratio(areas.shops, areas.gross),
        "glazing_ratio": _ratio(areas.windows + areas.shops, areas.gross),
    }


def interval_of(facade: Facade) -> tuple[float, float] | None:
    if facade.margin is None or not _shows(facade):
        return None
    ratio = facade.areas.windows / facade.areas.gross
    return round(max(0, ratio - facade.margin), 3), round(min(1, ratio + facade.margin), 3)


def _shows(facade: Facade) -> bool:
    return facade.areas.visible_gross > LEAST_SEEN * facade.areas.gross


def sizes_of(facade: Facade) -> Sizes:
    wall, areas, (_, door) = facade.wall, facade.areas, front_door(_spans(facade, "door"))
    windows, shops = (areas.windows, areas.shops) if _shows(facade) else (None, None)
    return Sizes(wall.height, wall.width, areas.gross, windows, shops, door)


def _metric(facade: Facade, pixel: float) -> Row:
    """`pixel` is in metres, or 0 if that is not known."""
    sizes = sizes_of(facade)
    names, digits = (METRIC_COLUMNS, 2) if pixel else (ESTIMATED_COLUMNS, 1)
    pixel = pixel or estimated_height(storeys_of(facade), sizes.height, sizes.door) / sizes.height
    each = zip(names, sizes, (1, 1, 2, 2, 2), strict=False)
    return {name: round(x * pixel**power, digits) for name, x, power in each if x is not None}


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def storeys_of(facade: Facade) -> int:
    rows = facade.wall.bottom - np.reshape(facade.floors, (-1, 2))[:, ::-1]
    doors = _spans(facade, "door", "shop")
    return facade.check.storeys or count_storeys(rows, doors, facade.wall.height)


def _spans(facade: Facade, *kinds: str) -> np.ndarray:
    """The bottom and the top of each such element, above the wall's foot."""
    spans = [(x.box.bottom, x.box.top) for x in facade.elements if x.kind in kinds]
    return facade.wall.bottom - np.reshape(spans, (-1, 2))


def height_in_floors(facade: Facade) -> float:
    """The wall's height, in distances from one floor to the next."""
    if facade.check.storeys:
        return facade.check.storeys
    pitches = -np.diff(np.reshape(facade.floors, (-1, 2)).mean(axis=1))
    return facade.wall.height / float(np.median(pitches)) if len(pitches) else 1
