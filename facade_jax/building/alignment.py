"""Making a facade's nearly equal measures equal, along one axis, and leaving the others alone."""

import numpy as np

from facade_jax.facade.crowds import crowds

TOLERANCE = 0.04
"""Of the usual element's size: how far one step may move an edge."""
LONGEST_RUN = 256
"""A run is fitted again for each element that joins it, so a longer one is evened in parts."""


def aligned(spans: np.ndarray, grid: int) -> np.ndarray:
    """int (elements, 2), in multiples of `grid`: with shared edges, shared sizes and even steps."""
    if not len(spans):
        return np.zeros((0, 2), int)
    tolerance = TOLERANCE * float(np.median(np.diff(spans)))
    edges = np.stack([_snapped(own, tolerance) for own in spans.T], axis=1)
    lines, line_of = np.unique(edges, axis=0, return_inverse=True)
    sizes = (_snapped(np.diff(lines)[:, 0], tolerance) / grid).round()
    starts = _snapped(lines.mean(axis=1) / grid - sizes / 2, tolerance / grid / 2).round()
    for size in np.unique(sizes):
        starts[sizes == size] = _evened(starts[sizes == size], tolerance / grid)
    return grid * np.c_[starts, starts + sizes].astype(int)[line_of.ravel()]


def _snapped(values: np.ndarray, tolerance: float) -> np.ndarray:
    """Each crowd of values takes its median, the fullest crowd first."""
    order, free = np.argsort(values), np.ones(len(values), bool)
    result = values.astype(float)
    for crowd in crowds(values[order], 2 * tolerance, free):
        result[order[crowd]], free[crowd] = np.median(values[order[crowd]]), False
    return result


def _evened(places: np.ndarray, tolerance: float) -> np.ndarray:
    """Each run of three or more whole numbers that is nearly evenly spaced becomes so."""
    unique, index_of = np.unique(places, return_inverse=True)
    start = 0
    while start < len(unique) - 2:
        run = unique[start : start + 1]
        for end in range(start + 3, min(start + LONGEST_RUN, len(unique)) + 1):
            if abs((even := _even(unique[start:end])) - unique[start:end]).max() > tolerance:
                break
            run = even
        unique[start : start + len(run)] = run
        start += len(run)
    return unique[index_of]


def _even(places: np.ndarray) -> np.ndarray:
    counts = np.arange(len(places))
    steps = counts * round(np.cov(counts, places)[0, 1] / counts.var(ddof=1))
    return steps + round(np.mean(places - steps))
