"""Counting the storeys of a wall from its openings. The report's script does the same.

A span is the bottom and the top of something above the wall's foot, in the unit of its `height`.
"""

import numpy as np

CLOSEST = 0.55
"""In storeys. Rows that are closer together are of one storey."""
ROOM_BELOW, ROOM_ABOVE = 1.2, 1.6
"""In storeys, from a row's middle: so much wall makes one more, which has no windows."""
SLIT, CELLAR, CELLAR_MIDDLE = 0.45, 0.75, 0.7
"""In usual windows: a fanlight's height; and that of a cellar's window, and of its middle."""
STOREY_IN_WINDOWS, STOREY_IN_DOORS = 2.2, 1.3
STEPS, DOOR_MIDDLE = 0.6, 0.7
"""In doors: the highest sill on the ground floor, and the middle of the windows there."""


def count_storeys(rows: np.ndarray, doors: np.ndarray, height: float, usual: float = 0) -> int:
    """Those above the ground and below the eaves, with or without windows.

    `rows` holds the spans of the rows of windows, and `doors` those of doors and shop fronts.
    `usual` is a storey's usual height, if the unit is known.
    """
    rows = rows[(rows.mean(axis=1) > 0) & (rows.mean(axis=1) < height)]
    middles, sizes = rows.mean(axis=1), np.ptp(rows, axis=1)
    window, (head, door) = _usual(sizes), front_door(doors)
    # However tall the ground floor is, all that lies beside its doors is one level.
    is_kept = (middles > head) & ((sizes > CELLAR * window) | (middles > CELLAR_MIDDLE * window))
    ground = [head - (1 - DOOR_MIDDLE) * door] if door else []
    gaps = np.diff(np.sort([*ground, *middles[is_kept & (sizes > SLIT * window)]]))
    if len(gaps := gaps[gaps > window]):
        storey = float(np.median(gaps))
    else:
        storey = usual or max(STOREY_IN_WINDOWS * window, height / 3)
    if len(gaps) < 3:  # A taller building may have a grand door, which says little of its storeys.
        storey = max(storey, STOREY_IN_DOORS * door)

    levels: list[float] = []
    for middle in np.sort([*ground, *middles[is_kept]]) / storey:
        if not (levels and middle - levels[-1] < CLOSEST):
            levels.append(middle)
    if not levels:
        return 1
    below = -1 if door else levels[0] - ROOM_BELOW
    above = height / storey - levels[-1] - ROOM_ABOVE
    between = sum(max(1, int(gap + 0.2)) for gap in np.diff(levels))
    return 1 + between + sum(int(room + 1) for room in (below, above) if room >= 0)


def front_door(doors: np.ndarray) -> tuple[float, float]:
    """The usual top and height of those on the ground floor, or zeros."""
    sizes = np.ptp(doors, axis=1)
    is_low = (doors[:, 0] < STEPS * sizes) & (doors.mean(axis=1) > 0)
    return _usual(doors[is_low, 1]), _usual(sizes[is_low])


def _usual(values: np.ndarray) -> float:
    """The upper median, since scraps of openings are commoner than giants."""
    return float(np.sort(values)[len(values) // 2]) if len(values) else 0
