"""The flat faces of a solid, and how neighbouring ones are joined."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

Point = tuple[int, int, int]


class Face(NamedTuple):
    kind: str
    """wall, roof, ground, balcony, or an opening's."""
    rings: Sequence[Sequence[Point]]
    """The outline, counter-clockwise from outside, and then any holes, clockwise."""
    surface: str
    """Shared by the faces of one wall or slope, and by the openings in it."""
    is_pictured: bool = True
    """Whether the photo shows it, or what is next to it."""

    @property
    def normal(self) -> np.ndarray:
        points = np.array(self.rings[0], float) - self.rings[0][0]
        x, y, z = points.T
        next_x, next_y, next_z = np.roll(points, -1, axis=0).T
        area = np.array([y @ next_z - z @ next_y, z @ next_x - x @ next_z, x @ next_y - y @ next_x])
        return area / np.linalg.norm(area)

    @property
    def elevation(self) -> shapely.Polygon:
        """Its outline, as seen from the front."""
        return shapely.Polygon([point[:2] for point in self.rings[0]])


def turned(faces: Iterable[Face], quarters: int) -> list[Face]:
    """About the y axis. After 1 the right side faces the front, and after -1 the left does."""

    def turn(ring: Sequence[Point]) -> list[Point]:
        return [(-quarters * z, y, quarters * x) for x, y, z in ring]

    return [x._replace(rings=list(map(turn, x.rings))) if quarters else x for x in faces]


def strip(first: Sequence[Point], second: Sequence[Point]) -> list[list[Point]]:
    """The faces that join two rings. They run along the first, and against the second."""
    corners = ((at, (at + 1) % len(first)) for at in range(len(first)))
    return [list(dict.fromkeys([first[a], first[b], second[b], second[a]])) for a, b in corners]


def edges_of(ring: Sequence[Point]) -> Iterator[tuple[Point, Point]]:
    return zip(ring, [*ring[1:], ring[0]], strict=True)


def joined(rings: Iterable[Sequence[Point]]) -> Iterator[list[Point]]:
    """The loops that are left when the edges that two rings run along both ways are taken out."""
    edges = Counter(edge for ring in rings for edge in edges_of(ring))
    onward: dict[Point, list[Point]] = defaultdict(list)
    for (start, end), count in edges.items():
        onward[start] += [end] * (count - edges[end, start])
    for first in list(onward):
        path = [first]
        while onward[path[-1]]:
            if (point := onward[path[-1]].pop()) in path:
                yield path[(at := path.index(point)) :]
                del path[at:]
            path.append(point)
