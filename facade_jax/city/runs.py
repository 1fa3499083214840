"""Arrays that hold many short lists one after another, such as the corners of all rings."""

import numpy as np

_AT_ONCE = 500_000


def bounds_of(owners: np.ndarray, count: int) -> np.ndarray:
    """(count + 1,): where each owner's run starts, and the last ends. `owners` is sorted."""
    return np.searchsorted(owners, np.arange(count + 1))


def members(bounds: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every member of the chosen runs: its run's place in `chosen`, and its own index."""
    return spanned(bounds[chosen], bounds[chosen + 1])


def spanned(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every number of each range in turn: the range's index, and the number."""
    sizes = ends - starts
    places = np.repeat(np.arange(len(sizes)), sizes)
    return places, np.arange(len(places)) + (ends - np.cumsum(sizes))[places]


def batches(sizes: np.ndarray) -> list[np.ndarray]:
    """The indices of runs of these sizes, in groups that need little memory."""
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(sizes.cumsum() // _AT_ONCE)) + 1)


def following(rings: np.ndarray) -> np.ndarray:
    """For each corner, the next one round its ring."""
    firsts = np.flatnonzero(np.diff(rings, prepend=-1))
    lasts = np.flatnonzero(np.diff(rings, append=-1))
    after = np.arange(1, len(rings) + 1)
    after[lasts] = firsts
    return after
