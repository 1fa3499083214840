"""A building's measured openings in space, and those of them that lie in a given face."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from facade_jax.building.parts import DOORSTEP, METRE, OPENINGS, Part, apart
from facade_jax.city.district import District

REACH = 500
"""How many millimetres a face may lie before or behind the straightened wall."""
PARALLEL = 0.8
MOST_STRETCH = 1.25


class Placed(NamedTuple):
    """Rectangles that stand upright, in millimetres."""

    kinds: np.ndarray
    sides: np.ndarray
    """(openings, 2, 2): where the left and the right side stand on the plan."""
    levels: np.ndarray
    """(openings, 2): the bottom and the top."""

    def on(self, origin: np.ndarray, direction: np.ndarray) -> list[Part]:
        """Those in the upright plane through `origin`, measured from it. None touches another."""
        arms = self.sides - origin
        along, out = np.sort(arms @ direction), arms @ (direction[1], -direction[0])
        widths = np.hypot(*(arms[:, 1] - arms[:, 0]).T)
        is_on = (abs(out).min(axis=1) < REACH) & (np.diff(along)[:, 0] > PARALLEL * widths)
        boxes = np.stack([along, self.levels], axis=-1)[is_on].reshape(-1, 4).round().astype(int)
        parts = map(Part, self.kinds[is_on].tolist(), *boxes.T.tolist())
        return apart(sorted(parts, key=lambda x: OPENINGS.index(x.kind)))


def placed(
    district: District,
    walls: Sequence[int],
    to_plan: Callable[[np.ndarray], np.ndarray],
    block_height: float | None = None,
) -> Placed:
    """`to_plan` takes the local frame to millimetres. A block stands on level ground, at 0."""
    found = [own for wall in walls for own in _openings(district, wall, block_height)]
    kinds, sides, levels = zip(*found, strict=True) if found else ((), (), ())
    sides_on_plan = to_plan(np.reshape(sides, (-1, 2, 2)))
    return Placed(np.array(kinds), sides_on_plan, np.reshape(levels, (-1, 2)) * METRE)


def _openings(
    district: District, wall: int, block_height: float | None
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    walls, own_height = district.footprints.walls, district.wall_height(wall)
    foot, stretch = walls.elevations[wall], 1.0
    if block_height:
        # All its walls get one height, and stretching keeps their ratios; but not a low wing's.
        foot, stretch = 0, block_height / (own_height or block_height)
        stretch = stretch if stretch <= MOST_STRETCH else 1
    for kind, left, bottom, right, top in district.measures(wall).openings:
        along = np.clip([left, right], 0, walls.lengths[wall])
        bottom = 0 if kind != "window" and bottom < DOORSTEP / METRE else bottom
        levels = foot + stretch * np.array([bottom, top])
        if np.isfinite(along + levels).all():
            yield kind, walls.starts[wall] + along[:, None] * walls.directions[wall], levels
