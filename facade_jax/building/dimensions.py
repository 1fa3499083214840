"""What a user knows of a building and a photo does not show: its size, and where it stands."""

import math
from collections.abc import Sequence
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from facade_jax.building.corner import Corner
from facade_jax.building.site import Site, site_of
from facade_jax.errors import FacadeError
from facade_jax.facade.layout import Facade
from facade_jax.facade.measures import height_in_floors

LIMITS = {
    "height": (1, 1000),
    "floor_height": (1, 20),
    "depth": (1, 1000),
    "elevation": (-500, 9000),
}
"""In metres."""
USUAL_DEPTH = 10.0
MOST_STRETCH = 1.5
"""Between the proportions in the picture and those that the user's measures give."""


class Dimensions(NamedTuple):
    height: float | None
    floor_height: float | None
    depth: float | None
    site: Site

    @classmethod
    def checked(
        cls,
        height: float | None = None,
        floor_height: float | None = None,
        depth: float | None = None,
        ground: Sequence[float] | None = None,
        crs: str | int | None = None,
        elevation: float | None = None,
    ) -> Self:
        check_combination(height, floor_height, ground, crs, elevation)
        feet = checked_points("ground corners", ground, 2)
        level = checked_length("elevation", elevation)
        return cls(
            checked_length("height", height),
            checked_length("floor_height", floor_height),
            checked_length("depth", depth),
            site_of(feet, str(crs), level or 0) if feet else Site(),
        )

    def height_of(self, facade: Facade) -> float:
        aspect, width = facade.wall.width / facade.wall.height, self.site.width
        by_floors = self.floor_height and self.floor_height * height_in_floors(facade)
        height = self.height or by_floors or (width or 0) / aspect
        if width and abs(math.log(width / (height * aspect))) > math.log(MOST_STRETCH):
            raise FacadeError(
                f"its ground corners are {width:.1f} m apart, but at a height of {height:.1f} m "
                f"the wall in the picture is {height * aspect:.1f} m wide; "
                "check both, or give --corners"
            )
        return height

    def depth_of(self, corner: Corner | None, pixel: float) -> float:
        """`pixel` is the metres in one of the front's."""
        if self.depth or not corner:
            return self.depth or USUAL_DEPTH
        seen = max(1, corner.facade.wall.width * corner.scale * pixel)
        return seen if corner.is_whole else max(seen, USUAL_DEPTH)


def check_combination(
    height: Any, floor_height: Any, ground: Any, crs: Any, elevation: Any
) -> None:
    if height is None and floor_height is None and ground is None:
        raise FacadeError("a model needs a scale: give a height, a floor height or ground corners")
    if (ground is None) != (crs is None) or (elevation is not None and ground is None):
        raise FacadeError("the ground corners and a CRS go together, and an elevation needs both")


def checked_length(name: str, metres: Any) -> float | None:
    lowest, highest = LIMITS[name]
    if metres is not None and not (isinstance(metres, Real) and lowest <= float(metres) <= highest):
        what = name.replace("_", " ")
        raise FacadeError(
            f"the {what} is {metres!r}, but must be a number of {lowest} to {highest} metres"
        )
    return None if metres is None else float(metres)


def point_columns(count: int) -> list[str]:
    return [f"{axis}{number}" for number in range(1, count + 1) for axis in "xy"]


def checked_points(what: str, given: Any, count: int) -> tuple[float, ...] | None:
    """x and y of `count` points, in a row or in pairs. `what` they are is for the message."""
    if given is None:
        return None
    with suppress(TypeError, ValueError):
        numbers = np.ravel(given).astype(float)
        if len(numbers) == 2 * count and np.isfinite(numbers).all():
            return tuple(numbers.tolist())
    raise FacadeError(f"the {what} are {2 * count} numbers: {','.join(point_columns(count))}")
