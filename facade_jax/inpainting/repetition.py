"""Finding, for each hidden piece of a frontal facade, visible ones like it.

A piece is compared with every place along its floor and along its column at once, by one matrix
product for each direction.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from facade_jax.inpainting.guides import GUIDES

SIDE = 22
"""Of a usual window, in the pixels of the pictures that are given here."""
CELL, STEP = 44, 28
MARGIN = 7
"""Round a window, for its frame and its shutters."""
GUESS_WEIGHT = 0.25
"""Of a guessed colour, against one that is seen."""
OTHER_CLASS, UNSEEN = 0.05, 0.03
"""What a pixel costs if its source is of another class, or is hidden too. Colours run to 1."""
AGREEMENT = (0.35, 0.6)
"""Between these shares of equal classes round a pixel, its source is trusted ever more."""
SOURCES = 5
WINDOW_WEIGHT = 300.0
"""Against the cells that cover the same pixels."""
LIKENESS, LEAST_OPACITY = (0.005, 0.02), 0.4
"""Between these costs, a source of wall is mixed ever more with the next, to calm a poor match."""
STEEPNESS = 3
"""Where two pieces overlap, they mix only near the middle."""

Span = tuple[slice, slice]


class Match(NamedTuple):
    corner: tuple[int, int]
    """x and y of the piece's top left."""
    shift: tuple[float, float]
    """x and y from the piece to its source."""
    weights: np.ndarray
    """float32, of the piece's size: how much each of the source's pixels counts."""


def find_matches(
    guess: np.ndarray, guide: np.ndarray, is_seen: np.ndarray, wanted: np.ndarray
) -> Iterator[Match]:
    """For the pixels of the mask `wanted`. `guess` is the photo with its holes roughly filled."""
    if not (wanted.any() and is_seen.any()):
        return
    search = _Search(guess, guide, is_seen)
    pieces = itertools.chain(_cells(guide.shape), _windows(guide))
    for span, emphasis, is_window in pieces:
        if not wanted[span].any():
            continue
        # A mean of sources would be a blur, so each only fills what the better ones left open.
        left = np.ones(emphasis.shape, np.float32)
        say = emphasis**STEEPNESS * (WINDOW_WEIGHT if is_window else 1)
        for cost, shift in search.cheapest(span, emphasis):
            opacity = 1 if is_window else float(np.interp(cost, LIKENESS, (1, LEAST_OPACITY)))
            share = left * search.trust(span, shift) * opacity
            left -= share
            if share.max() > 0.05:
                yield Match((span[1].start, span[0].start), shift, say * share)


def _cells(shape: tuple[int, ...]) -> Iterator[tuple[Span, np.ndarray, bool]]:
    starts = (range(0, max(1, side - CELL + STEP), STEP) for side in shape)
    for top, left in itertools.product(*starts):
        span = np.s_[top : min(top + CELL, shape[0]), left : min(left + CELL, shape[1])]
        yield span, _plateau(span, CELL - STEP), False


def _windows(guide: np.ndarray) -> Iterator[tuple[Span, np.ndarray, bool]]:
    """Each with its surround and its railing, so that all come from one neighbour."""
    mask = (guide == GUIDES.index("window")).view(np.uint8)
    for left, top, width, height, area in cv2.connectedComponentsWithStats(mask)[2][1:].tolist():
        if area > SIDE**2 / 8 and width * height < 16 * SIDE**2:
            bottom = min(top + height + MARGIN + SIDE // 3, guide.shape[0])
            right = min(left + width + MARGIN, guide.shape[1])
            span = np.s_[max(0, top - MARGIN) : bottom, max(0, left - MARGIN) : right]
            yield span, _plateau(span, MARGIN) ** 3, True


def _plateau(span: Span, slope: int) -> np.ndarray:
    ramps = [np.arange(0.5, own.stop - own.start, dtype=np.float32) / slope for own in span]
    return np.outer(*(np.minimum(ramp, ramp[::-1]).clip(max=1) for ramp in ramps))


class _Search:
    def __init__(self, guess: np.ndarray, guide: np.ndarray, is_seen: np.ndarray) -> None:
        colours, seen = guess.astype(np.float32) / 255, is_seen.astype(np.float32)[..., None]
        squares = np.square(colours).sum(axis=-1, keepdims=True)
        present = np.flatnonzero(np.bincount(guide.ravel()))
        classes = (guide[..., None] == present.astype(np.uint8)).astype(np.float32)
        weight = GUESS_WEIGHT + (1 - GUESS_WEIGHT) * seen
        # The product of a pixel's and its source's vectors is their weighted squared distance.
        self._pieces = np.dstack(
            [-2 * weight * colours, weight, -OTHER_CLASS * classes, weight * squares + OTHER_CLASS]
        )
        sources = seen * np.dstack([colours, squares, classes, seen])
        self._sources = np.ascontiguousarray(sources.swapaxes(0, 1)), sources
        self._seen = np.ascontiguousarray(seen[..., 0].T), seen[..., 0]
        self._guide = guide
        # An occluder's fringe is seldom all inside its mask.
        inner = cv2.erode(seen, np.ones((3, 3), np.uint8))
        self._clear = cv2.blur(inner, (3, 3)) * inner

    def cheapest(self, span: Span, emphasis: np.ndarray) -> list[tuple[float, tuple[float, float]]]:
        """The costs and the shifts of a few sources, the best first."""
        emphasis, found = emphasis / emphasis.sum(), []
        piece = self._pieces[span] * emphasis[..., None]
        for axis, (across, along) in enumerate((span, span[::-1])):
            own = (piece, emphasis) if axis else (piece.swapaxes(0, 1), emphasis.T)
            distance = _correlation(own[0], self._sources[axis][:, across])
            share = _correlation(own[1], self._seen[axis][:, across])
            costs = distance / share.clip(1e-3) + UNSEEN * (1 - share) + (share < 0.1)
            # A piece that is mostly seen would otherwise be its own best source.
            costs[max(0, along.start - MARGIN) : along.start + MARGIN + 1] += 1
            for place in _minima(costs):
                step = place - along.start
                found.append((costs[round(place)], (0.0, step) if axis else (step, 0.0)))
        return sorted(found)[:SOURCES]

    def trust(self, span: Span, shift: tuple[float, float]) -> np.ndarray:
        """From 0 to 1: where the source is clear of occluders, and shows the class that is due."""
        steps = zip(span, map(round, shift[::-1]), strict=True)
        source = tuple(slice(own.start + step, own.stop + step) for own, step in steps)
        agreement = cv2.blur((self._guide[span] == self._guide[source]).astype(np.float32), (9, 9))
        return self._clear[source] * np.interp(agreement, AGREEMENT, (0, 1)).astype(np.float32)


def _correlation(piece: np.ndarray, band: np.ndarray) -> np.ndarray:
    """The sum of their products, at each place along their first axis where the piece fits."""
    products = piece.reshape(len(piece), -1) @ band.reshape(len(band), -1).T
    diagonals = np.lib.stride_tricks.sliding_window_view(
        products.ravel(), len(band) - len(piece) + 1
    )
    return diagonals[:: len(band) + 1].sum(axis=0)


def _minima(costs: np.ndarray) -> list[float]:
    """The places of the few lowest that lie apart, to a fraction of a pixel."""
    nearby = cv2.erode(costs.astype(np.float32)[None], np.ones((1, 9), np.uint8))[0]
    places = np.flatnonzero((costs.astype(np.float32) <= nearby) & (costs < 1))
    refined = []
    for place in places[np.argsort(costs[places])[:SOURCES]].tolist():
        before, at, after = costs[place - 1 : place + 2] if 0 < place < len(costs) - 1 else (0,) * 3
        bend = before + after - 2 * at
        refined.append(place + (0.49 * float(before - after) / bend if 0 < bend < 1 else 0.0))
    return refined
