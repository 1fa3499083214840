"""A district's walls as arrays, and how outlines are cut into them."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import shapely

from facade_jax.city.runs import following

STRAIGHT = 0.25
"""How many metres an outline may stray from the line of its wall."""
SHORTEST_PIECE = 0.75
"""A wall is not divided into pieces of fewer metres."""
_AT_ONCE = 20_000


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Walls:
    """Straight walls, in metres of the local frame, in order round each building in turn."""

    starts: np.ndarray
    """(walls, 2): the left foot, as seen from outside."""
    ends: np.ndarray
    """(walls, 2): the right foot."""
    buildings: np.ndarray
    """The index of its footprint."""
    polygons: np.ndarray
    """Counts the district's polygons, of which a footprint may have several."""
    rings: np.ndarray
    """Counts the district's rings. A polygon's first is its outline, and others are courtyards."""
    neighbours: np.ndarray
    """Of a party wall, the index of the footprint that stands against it; otherwise -1."""
    heights: np.ndarray
    """From its foot to its eaves in a city model; otherwise NaN."""
    elevations: np.ndarray
    """Of its foot in a city model; otherwise NaN."""

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: np.ndarray) -> Self:
        return type(self)(*(getattr(self, x.name)[chosen] for x in dataclasses.fields(self)))

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        names = (field.name for field in dataclasses.fields(cls))
        return cls(*(np.concatenate([getattr(x, name) for x in batches]) for name in names))

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.hypot(*(self.ends - self.starts).T)

    @cached_property
    def directions(self) -> np.ndarray:
        """(walls, 2), of length 1: from left to right."""
        return (self.ends - self.starts) / self.lengths[:, None]

    @cached_property
    def normals(self) -> np.ndarray:
        """(walls, 2), of length 1: outwards."""
        return self.directions[:, ::-1] * (1, -1)

    @cached_property
    def is_party(self) -> np.ndarray:
        return self.neighbours >= 0

    @cached_property
    def chainage(self) -> np.ndarray:
        """(walls + 1,): where each would start, and the last end, if all were laid in a line."""
        return np.concatenate([[0], np.cumsum(self.lengths)])

    def feet(self, chosen: np.ndarray | slice | range) -> np.ndarray:
        """(chosen, 2, 2): each one's left foot and its right."""
        return np.stack([self.starts[chosen], self.ends[chosen]], axis=1)

    def divided(self, cuts: np.ndarray) -> Self:
        """With a new wall from each of these places on the chainage, unless it leaves a sliver."""
        cuts = np.unique(cuts)
        walls = np.searchsorted(self.chainage, cuts, "right").clip(1, len(self)) - 1
        along = cuts - self.chainage[walls]
        keep = np.minimum(along, self.lengths[walls] - along) >= SHORTEST_PIECE
        keep[keep] = np.diff(cuts[keep], prepend=-np.inf) >= SHORTEST_PIECE
        walls, along = walls[keep], along[keep]
        points = self.starts[walls] + along[:, None] * self.directions[walls]
        return dataclasses.replace(
            self[np.insert(np.arange(len(self)), walls, walls)],
            starts=np.insert(self.starts, walls + 1, points, axis=0),
            ends=np.insert(self.ends, walls, points, axis=0),
        )


def walls_of(polygons: np.ndarray, buildings: np.ndarray) -> Walls:
    """Whichever way round, and from whichever corner, each valid polygon was drawn."""
    batches, ring_count = [], 0
    for first in range(0, len(polygons), _AT_ONCE):
        batch = shapely.orient_polygons(shapely.normalize(polygons[first : first + _AT_ONCE]))
        outlines, owners = shapely.get_rings(batch, return_index=True)
        corners, rings = _corners(outlines)
        batches.append((corners, rings + ring_count, owners[rings] + first))
        ring_count += len(outlines)
    corners, rings, owners = map(np.concatenate, zip(*batches, strict=True))
    unknown, alone = np.full(len(corners), np.nan), np.full(len(corners), -1)
    ends = corners[following(rings)]
    return Walls(corners, ends, buildings[owners], owners, rings, alone, unknown, unknown)


def _corners(outlines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points at which the rings really turn, and the ring of each."""
    simple = shapely.simplify(outlines, STRAIGHT, preserve_topology=False)
    # A ring that is thinner than the tolerance would collapse to a line.
    simple = np.where(shapely.get_num_coordinates(simple) < 4, outlines, simple)
    points, rings = shapely.get_coordinates(simple, return_index=True)
    is_new = (np.diff(rings, append=-1) == 0) & (points != np.roll(points, -1, axis=0)).any(axis=1)
    points, rings = points[is_new], rings[is_new]
    # Douglas and Peucker keep a point in mid-wall where the wall is parallel to their chord.
    for _ in range(2):
        after = following(rings)
        before = np.argsort(after)
        chord, arm = points[after] - points[before], points - points[before]
        stray = abs(chord[:, 0] * arm[:, 1] - chord[:, 1] * arm[:, 0]) / np.hypot(*chord.T)
        is_between = (arm * (points[after] - points)).sum(axis=1) > 0
        stray = np.where(is_between, stray, np.inf)
        is_least = (stray < stray[before]) & (stray <= stray[after])
        keep = ~(is_least & (stray < STRAIGHT / 2) & (np.bincount(rings)[rings] > 4))
        points, rings = points[keep], rings[keep]
    return points, rings
