"""Triangles for a wall with a great many openings, in one sweep from left to right."""

from bisect import bisect_right
from collections import deque
from collections.abc import Sequence

Corner = tuple[int, int]


def swept_triangles(rings: Sequence[Sequence[Corner]]) -> list[tuple[Corner, Corner, Corner]]:
    """Counter-clockwise, with every corner and no other point.

    All edges have the inside on their left, and only those along the outline's top may slope.
    """
    triangles = []

    def join(front: deque[Corner], point: Corner, end: int) -> deque[Corner]:
        """Puts the point at the front's foot (0) or head (-1), and cuts off all that it sees."""
        while len(front) > 1:
            lower, upper = (front[-2], front[-1]) if end else (front[0], front[1])
            if _turn(point, upper, lower) <= 0:
                break
            triangles.append((point, upper, lower))
            del front[end]
        front.insert(len(front) if end else 0, point)
        return front

    # Each stretch of wall that the sweep is in has a front: the corners, from the bottom up,
    # beyond which it has no triangles yet.
    fronts: list[deque[Corner]] = []
    corners = ((x[at - 1], x[at - 2], x[at]) for x in rings for at in range(len(x)))
    for point, before, after in sorted(corners):
        at = bisect_right(fronts, point[1], key=lambda front: front[0][1]) - 1
        is_convex = _turn(before, point, after) > 0
        if (before < point) != (after < point):
            join(fronts[at], point, 0 if before < point else -1)
        elif point < before and is_convex:
            fronts.insert(at + 1, deque([point]))
        elif point < before:
            front = list(fronts[at])
            last = front.index(max(front))
            below, above = deque(front[: last + 1]), deque(front[last:])
            fronts[at : at + 1] = join(below, point, -1), join(above, point, 0)
        elif is_convex:
            join(fronts.pop(at), point, 0)
        else:
            join(fronts[at - 1], point, -1).pop()
            fronts[at - 1] += join(fronts.pop(at), point, 0)
    return triangles


def _turn(first: Corner, second: Corner, third: Corner) -> int:
    """Above 0 if they run counter-clockwise."""
    (x, y), (next_x, next_y), (last_x, last_y) = first, second, third
    return (next_x - x) * (last_y - y) - (next_y - y) * (last_x - x)
