"""The top of a wall as few pieces, each of which is level or a gable."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from facade_jax.building.parts import METRE, on_grid

LEVEL_COST, GABLE_COST = 0.2, 0.25
"""In cubic metres of squared error: what one more piece must save, on a house."""
PITCHES = (0.18, 1.8)
EXPLAINED, SEEN = 0.8, 0.7
"""The least share of its stretch's variance that a gable accounts for, and of it that is seen."""
SLOT, CHIMNEY = 300, 400
"""The least drop into a cleft, and the least jump at a chimney's side."""
STRAIGHT = 200
"""The most by which a house's gable may miss its outline, on average."""


class Piece(NamedTuple):
    left: int
    middle: int
    """Where it is highest."""
    right: int
    top: float
    pitch: float

    @property
    def foot(self) -> float:
        return min(self.at(self.left), self.at(self.right))

    def at(self, x: int) -> float:
        return self.top - self.pitch * abs(x - self.middle)


def pieces_of(
    x: np.ndarray, heights: np.ndarray, ends: tuple[int, int], narrowest: float, slack: float
) -> list[Piece]:
    """The cheapest, by dynamic programming. `x` is evenly spaced, and a height may be NaN.

    `slack` is how many times a house's errors are to be put up with.
    """
    count, step = len(x), x[1] - x[0]
    least = min(count, max(3, round(narrowest / step)))
    heights = _without_chimneys(heights, least)
    weights, y = np.isfinite(heights), _smoothed(heights, least // 4)
    bounds = np.r_[ends[0], x[1:] - step / 2, ends[1]]
    unit = METRE**3 * slack**3 / step
    if y[weights].var() * weights.sum() < unit * (GABLE_COST - LEVEL_COST):
        return [Piece(ends[0], ends[0], ends[1], y[weights].mean(), 0)]

    # A row for each place of the peak, with running sums along it.
    away = abs(x - bounds[:, None])
    terms = np.broadcast_arrays(1, y, y * y, away, away * away, away * y)
    sums = np.pad((np.array(terms) * weights).cumsum(axis=2), ((0, 0), (0, 0), (1, 0)))
    best: dict[int, tuple[float, list[Piece]]] = {0: (0, [])}
    for end in (*range(least, count - least + 1), count):
        starts, peaks = np.array([at for at in best if at <= end - least]), np.arange(end + 1)
        n, h, hh, a, aa, ah = sums[:, : end + 1, end, None] - sums[:, : end + 1, starts]
        n, spread = n.clip(1), (aa - a * a / n.clip(1)).clip(1)
        pitch = (a * h / n - ah) / spread
        level = np.array([best[at][0] for at in starts]) + hh - h * h / n
        is_gable = (peaks[:, None] >= starts) & (pitch > PITCHES[0]) & (pitch < PITCHES[1])
        variance, explained = hh - h * h / n, pitch**2 * spread
        is_gable &= explained > np.maximum(EXPLAINED * variance, variance - n * slack * STRAIGHT**2)
        pitch *= is_gable & (n >= SEEN * (end - starts))
        costs = level - pitch**2 * spread + unit * np.where(pitch, GABLE_COST, LEVEL_COST)
        costs[h == 0] = np.inf
        at = peak, start = np.unravel_index(costs.argmin(), costs.shape)
        left, middle, right = map(on_grid, bounds[[starts[start], max(peak, starts[start]), end]])
        piece = Piece(left, middle, right, (h + pitch * a)[at] / n[at], pitch[at])
        best[end] = costs[at], [*best[starts[start]][1], piece]
    return list(_without_slots(best[count][1], narrowest))


def _without_slots(pieces: Sequence[Piece], narrowest: float) -> Iterator[Piece]:
    """One gable that stands before another must not leave a cleft through the whole building."""
    befores = [-np.inf, *(piece.at(piece.right) for piece in pieces[:-1])]
    afters = [*(piece.at(piece.left) for piece in pieces[1:]), -np.inf]
    for piece, before, after in zip(pieces, befores, afters, strict=True):
        left, middle, right, top, pitch = piece
        if not pitch:
            is_narrow = right - left < 1.5 * narrowest
            yield piece._replace(top=max(top, min(before, after))) if is_narrow else piece
            continue
        start, end = (
            middle + way * on_grid((top - other) / pitch)
            if top > other > piece.at(own) + SLOT
            else own
            for own, way, other in ((left, -1, before), (right, 1, after))
        )
        cut = piece._replace(left=start, right=end)
        sides = Piece(left, left, start, cut.at(start), 0), Piece(end, end, right, cut.at(end), 0)
        yield from (own for own in (sides[0], cut, sides[1]) if own.left < own.right)


def _without_chimneys(heights: np.ndarray, widest: int) -> np.ndarray:
    """What juts up and soon drops again becomes unknown."""
    steps, result = np.diff(heights), heights.copy()
    for start in np.flatnonzero(steps > CHIMNEY) + 1:
        if len(drops := np.flatnonzero(steps[start : start + widest] < -CHIMNEY)):
            result[start : start + drops[-1] + 1] = np.nan
    return result


def _smoothed(heights: np.ndarray, reach: int) -> np.ndarray:
    """A running median of the heights that are known. The others become 0."""
    is_known, result = np.isfinite(heights), np.zeros(len(heights))
    padded = np.pad(heights[is_known], reach, mode="reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1)
    result[is_known] = np.median(windows, axis=1)
    return result
