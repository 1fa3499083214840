"""What was measured of a district's walls, and what that makes of each building."""

import dataclasses
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from facade_jax.city.footprints import Footprints
from facade_jax.facade.cells import Cells
from facade_jax.facade.layout import Box, Check
from facade_jax.facade.measures import CHECK_COLUMNS, Row

COMPASS_COLUMNS = ("wwr_north", "wwr_east", "wwr_south", "wwr_west")
WALL_COLUMNS = (
    *("building_id", "wall", "azimuth", "length_m", "height_m", "storeys"),
    *("window_wall_ratio", "views", "seen_share", "flags", *CHECK_COLUMNS),
)
BUILDING_COLUMNS = (
    "building_id",
    "storeys",
    "height_m",
    "window_wall_ratio",
    *COMPASS_COLUMNS,
    "corrected_walls",
)


class Opening(NamedTuple):
    """In metres, to the right and up from its wall's left foot as seen from outside."""

    kind: str
    """window, door or shop."""
    left: float
    bottom: float
    right: float
    top: float


class Drawing(NamedTuple):
    """What was counted on a wall, for the report to show and to count again."""

    cells: Cells
    wall: Box
    places: list[list[float]]
    """Of each view's picture, in cells: its left, its top, and the size of its pixels."""


@dataclasses.dataclass(frozen=True)
class WallMeasures:
    """What the photos show of one wall. A measure that is not known is None."""

    height: float | None = None
    """In metres, from its foot to its eaves."""
    storeys: int | None = None
    window_wall_ratio: float | None = None
    views: int = 0
    seen_share: float | None = None
    flags: tuple[str, ...] = ()
    openings: tuple[Opening, ...] = ()
    drawing: Drawing | None = dataclasses.field(default=None, repr=False)
    set_height: float | None = None
    """What a correction makes of its height."""
    check: Check = dataclasses.field(default_factory=Check)


UNSEEN = WallMeasures()


@dataclasses.dataclass(frozen=True, eq=False)
class District:
    footprints: Footprints
    measured: Mapping[int, WallMeasures]
    """By the wall's index in `footprints.walls`. Unseen walls need no entry."""

    def __repr__(self) -> str:
        return f"<District: {len(self.footprints)} buildings, {len(self.measured)} walls seen>"

    @cached_property
    def surveyed(self) -> list[int]:
        """The buildings of which some wall has a ratio or openings."""
        own = self.measured.items()
        walls = [wall for wall, x in own if x.window_wall_ratio is not None or x.openings]
        return np.unique(self.footprints.walls.buildings[walls]).tolist()

    def measures(self, wall: int) -> WallMeasures:
        return self.measured.get(wall, UNSEEN)

    def wall_height(self, wall: int) -> float | None:
        """A correction goes before a city model's, and that before the photos'."""
        given, own = float(self.footprints.walls.heights[wall]), self.measures(wall)
        return own.set_height or (own.height if math.isnan(given) else given)

    def wall_rows(self) -> Iterator[Row]:
        """The rows of `walls.csv`."""
        footprints, walls = self.footprints, self.footprints.walls
        for building, name in enumerate(footprints.ids):
            for number, wall in enumerate(footprints.walls_of(building), start=1):
                own = self.measures(wall)
                cause = "party_wall" if walls.is_party[wall] else "" if own.views else "unseen"
                yield {
                    "building_id": name,
                    "wall": number,
                    "azimuth": round(float(footprints.azimuths[wall]), 1) % 360,
                    "length_m": _rounded(walls.lengths[wall], 2),
                    "height_m": _rounded(self.wall_height(wall), 2),
                    "storeys": own.storeys,
                    "window_wall_ratio": _rounded(own.window_wall_ratio, 4),
                    "views": own.views,
                    "seen_share": _rounded(own.seen_share, 4),
                    "flags": " ".join(dict.fromkeys([*cause.split(), *own.flags])),
                    "review": own.check.review,
                    "corrected": " ".join(own.check.corrected),
                }

    def building_rows(self) -> Iterator[Row]:
        """The rows of `buildings.csv`."""
        return map(self.building_row, range(len(self.footprints)))

    def building_row(self, building: int) -> Row:
        walls = self.footprints.walls_of(building)
        height = self.height_of(walls)
        seen = [x for x in walls if x in self.measured]
        row = {
            "building_id": self.footprints.ids[building],
            "storeys": self.storeys_of(seen),
            "height_m": _rounded(height, 2),
            "window_wall_ratio": self._ratio(seen, height),
        }
        for column in COMPASS_COLUMNS:
            row[column] = self._ratio([x for x in seen if self.compass(x) == column], height)
        checks = (self.measured[wall].check for wall in seen)
        corrected = sum(bool(x.corrected) or x.review == "rejected" for x in checks)
        return row | {"corrected_walls": corrected or None}

    def height_of(self, walls: Iterable[int]) -> float | None:
        return self._typical({x: self.wall_height(x) for x in walls})

    def storeys_of(self, walls: Iterable[int]) -> int | None:
        return self._typical({x: self.measures(x).storeys for x in walls})

    def compass(self, wall: int) -> str:
        """The column of the direction that it faces most nearly."""
        return COMPASS_COLUMNS[int((round(self.footprints.azimuths[wall], 1) + 45) // 90) % 4]

    def _typical[Value: float](self, values: Mapping[int, Value | None]) -> Value | None:
        """The median over the walls' length."""
        known = sorted((value, wall) for wall, value in values.items() if value is not None)
        if not known:
            return None
        lengths = np.cumsum(self.footprints.walls.lengths[[wall for _, wall in known]])
        return known[np.searchsorted(lengths, lengths[-1] / 2)][0]

    def _ratio(self, walls: Sequence[int], usual_height: float | None) -> float | None:
        """Window area over wall area, of those that have a ratio."""
        windows = gross = 0.0
        for wall in walls:
            if (ratio := self.measured[wall].window_wall_ratio) is not None:
                height = self.wall_height(wall) or usual_height or 1
                area = self.footprints.walls.lengths[wall] * height
                windows, gross = windows + ratio * area, gross + area
        return _rounded(windows / gross, 4) if gross else None


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(float(value), digits)
