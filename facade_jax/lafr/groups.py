"""Statistics of many groups of values at once. An empty group gives 0."""

import numpy as np


def group_means(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(groups, values, count) / np.maximum(np.bincount(groups, None, count), 1)


def group_maxima(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """For values that are not negative."""
    maxima = np.zeros(count)
    np.maximum.at(maxima, groups, values)
    return maxima


def band_means(
    groups: np.ndarray, values: np.ndarray, count: int, band: tuple[float, float]
) -> np.ndarray:
    """The mean of each group's values between two of its quantiles."""
    # One plain sort orders by group and then by value, many times faster than lexsort.
    spacing = 2 * np.ceil(abs(values).max(initial=0)) + 1
    sizes = np.bincount(groups, minlength=count)
    ordered = np.sort(groups * spacing + values) - np.repeat(np.arange(count) * spacing, sizes)
    totals = np.concatenate([[0], ordered.cumsum()])
    starts = sizes.cumsum() - sizes
    first = starts + np.floor(sizes * band[0]).astype(np.intp)
    last = starts + np.ceil(sizes * band[1]).astype(np.intp)
    return (totals[last] - totals[first]) / np.maximum(last - first, 1)
