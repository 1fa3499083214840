"""Arrays that hold many short lists one after another, such as the corners of all rings."""

import numpy as np


def bounds_of(owners: np.ndarray, count: int) -> np.ndarray:
    """(count + 1,): where each owner's run starts, and the last ends. `owners` is sorted."""
    return np.searchsorted(owners, np.arange(count + 1))


def members(bounds: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every member of the chosen runs: its run's place in `chosen`, and its own index."""
    sizes = bounds[chosen + 1] - bounds[chosen]
    places = np.repeat(np.arange(len(chosen)), sizes)
    return places, np.arange(len(places)) + (bounds[chosen] - np.cumsum(sizes) + sizes)[places]


def following(rings: np.ndarray) -> np.ndarray:
    """For each corner, the next one round its ring."""
    firsts = np.flatnonzero(np.diff(rings, prepend=-1))
    lasts = np.flatnonzero(np.diff(rings, append=-1))
    after = np.arange(1, len(rings) + 1)
    after[lasts] = firsts
    return after
