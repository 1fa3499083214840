"""Finding where values lie thickest, again and again as they are used up."""

import heapq
from collections.abc import Iterator

import numpy as np


def crowds(ranked: np.ndarray, reach: float, free: np.ndarray) -> Iterator[np.ndarray]:
    """Each time, the indices of the most `free` values that lie within `reach` of their lowest.

    `ranked` is sorted. The caller clears some of `free` after each crowd, until none is left.
    """
    ends = np.searchsorted(ranked, ranked + reach, "right").tolist()
    # Crowds only shrink, so one is counted again only when its old count is the highest.
    fullest = sorted((start - end, start) for start, end in enumerate(ends))
    while fullest:
        counted, start = fullest[0]
        if not free[start]:
            heapq.heappop(fullest)
        elif len(crowd := start + np.flatnonzero(free[start : ends[start]])) < -counted:
            heapq.heapreplace(fullest, (-len(crowd), start))
        else:
            yield crowd
