"""Counting the storeys of a wall from its rows of windows. The report's script does the same."""

import numpy as np

CELLAR, CLOSEST = 0.3, 0.55
"""In storeys. A lower row lights a cellar, and rows that are closer together are of one storey."""
ROOM_BELOW, ROOM_ABOVE = 1.15, 1.4
"""In storeys, from a row's middle: so much wall makes one more, which has no windows."""
STOREY_IN_WINDOWS = 2.2
"""A storey's height in those of its windows, for want of a second row."""


def count_storeys(rows: np.ndarray, height: float) -> int:
    """Those above the ground and below the eaves, with or without windows.

    `rows` holds the bottom and top of each above the wall's foot, in the unit of its `height`.
    """
    rows = rows[(rows.mean(axis=1) > 0) & (rows.mean(axis=1) < height)]
    if not len(rows):
        return 1
    middles, tallest = np.sort(rows.mean(axis=1)), float(np.ptp(rows, axis=1).max())
    gaps = np.diff(middles[middles > CELLAR * STOREY_IN_WINDOWS * tallest])
    gaps = gaps[gaps > tallest]
    storey = float(np.median(gaps)) if len(gaps) else STOREY_IN_WINDOWS * tallest
    levels: list[float] = []
    for middle in middles / storey:
        if middle > CELLAR and not (levels and middle - levels[-1] < CLOSEST):
            levels.append(middle)
    if not levels:
        return 1
    below, above = levels[0] - ROOM_BELOW, height / storey - levels[-1] - ROOM_ABOVE
    between = sum(max(1, int(gap + 0.3)) for gap in np.diff(levels))
    return 1 + between + sum(int(room + 1) for room in (below, above) if room >= 0)
