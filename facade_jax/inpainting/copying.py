"""Bringing matched pieces into a photo's holes, at its full resolution."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from facade_jax.facade.camera import placing, project, stretching, warped
from facade_jax.inpainting.repetition import Match

TILE = 1024
GUESS_WEIGHT = 0.02
"""Of the generator's guess, which so rules only where no source is trusted."""
REGULAR = (0.55, 0.72)
"""Between these agreements, copies are trusted ever more, for their shade too."""
SHADE = 3.5
"""In the guess's pixels. Any coarser change of colour is the guess's, which hides the seams."""


class Copy(NamedTuple):
    """Its homographies start from the photo."""

    to_piece: np.ndarray
    to_source: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, match: Match, to_view: np.ndarray) -> "Copy":
        to_source = np.linalg.inv(to_view) @ placing(1, *np.negative(match.shift)) @ to_view
        if np.allclose(to_source[:, :2], np.eye(3, 2)):  # Whole pixels need no interpolation.
            to_source = to_source.round()
        return cls(placing(1, *match.corner) @ to_view, to_source, match.weights)


def copy_into(
    photo: np.ndarray,
    hole: np.ndarray,
    guess: np.ndarray,
    hidden: np.ndarray,
    is_window: np.ndarray,
    copies: Sequence[Copy],
) -> np.ndarray:
    """A copy of the photo with its hole filled. `guess` is small, and rough where `hidden`."""
    to_guess = stretching(photo.shape, guess.shape)
    from_guess = np.linalg.inv(to_guess)
    small = [Copy(x @ from_guess, to_guess @ y @ from_guess, w) for x, y, w in copies]
    whole = np.array([(0, 0), guess.shape[1::-1]])
    plain = guess.astype(np.float32)
    trial, weight = _blend(guess, small, _bounds(small), whole, plain)
    is_seen = ~hidden
    trust = float(np.interp(_agreement(trial, plain, is_seen & (weight > 0.5)), REGULAR, (0, 1)))
    # The guess's windows are pale, so a copied one keeps its own shade.
    say_of_guess = np.where(is_seen, 1, (1 - trust) * ~is_window).astype(np.float32)[..., None]
    shade = cv2.GaussianBlur((plain - trial) * say_of_guess, (0, 0), SHADE)

    result, bounds = photo.copy(), _bounds(copies)
    for top, left in itertools.product(*(range(0, side, TILE) for side in hole.shape)):
        x, y, width, height = cv2.boundingRect(hole[top:, left:][:TILE, :TILE].view(np.uint8))
        if not width:
            continue
        box = np.array([(0, 0), (width, height)]) + np.array((left + x, top + y))
        to_tile = placing(1, *box[0]) @ from_guess
        rough, tint = (
            warped(x, to_tile, (height, width), cv2.INTER_LINEAR) for x in (plain, shade)
        )
        copied, _ = _blend(photo, copies, bounds, box, rough)
        pixels = cv2.convertScaleAbs(np.maximum(copied + tint, 0))
        cv2.copyTo(pixels, hole[_span(box)].view(np.uint8), result[_span(box)])
    return result


def _blend(
    photo: np.ndarray,
    copies: Sequence[Copy],
    bounds: np.ndarray,
    box: np.ndarray,
    rough: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """float32, within the box: the weighted mean of `rough` and the copies, and their weight."""
    sums, totals = GUESS_WEIGHT * rough, np.full(rough.shape, GUESS_WEIGHT, np.float32)
    shared = bounds.clip(box[0], box[1])
    for index in np.flatnonzero((shared[:, 1] > shared[:, 0]).all(axis=1)).tolist():
        (to_piece, to_source, weights), own = copies[index], shared[index]
        size, from_part = tuple((own[1] - own[0])[::-1].tolist()), placing(1, *-own[0])
        around = _box(project(to_source, _corners(own)), 2).clip(0, photo.shape[1::-1])
        if (around[1] <= around[0]).any():
            continue
        from_source = np.linalg.inv(placing(1, *around[0]) @ to_source @ from_part)
        pixels = warped(photo[_span(around)], from_source, size, cv2.INTER_CUBIC)
        weights = warped(weights, np.linalg.inv(to_piece @ from_part), size, cv2.INTER_LINEAR)
        weights, part = cv2.merge([weights] * 3), _span(own - box[0])
        cv2.accumulateProduct(pixels.astype(np.float32), weights, sums[part])
        totals[part] += weights
    return sums / totals, totals[..., 0]


def _agreement(copied: np.ndarray, true: np.ndarray, where: np.ndarray) -> float:
    """The share of the detail that the copies got right, where they overlap what is seen."""
    detail, error = (x - cv2.GaussianBlur(x, (0, 0), SHADE) for x in (true, true - copied))
    return float(1 - np.square(error[where]).sum() / max(1, np.square(detail[where]).sum()))


def _bounds(copies: Sequence[Copy]) -> np.ndarray:
    """int (copies, 2, 2): the box in the photo of each one's piece."""
    pieces = ((x.to_piece, np.array([(0, 0), x.weights.shape[::-1]])) for x in copies)
    boxes = [_box(project(np.linalg.inv(to_piece), _corners(box))) for to_piece, box in pieces]
    return np.array(boxes, int).reshape(-1, 2, 2)


def _corners(box: np.ndarray) -> np.ndarray:
    return np.array([box[0], box[1], box.diagonal(), box[::-1].diagonal()])


def _box(points: np.ndarray, margin: int = 0) -> np.ndarray:
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin]).round().astype(int)


def _span(box: np.ndarray) -> tuple[slice, slice]:
    return np.s_[box[0, 1] : box[1, 1], box[0, 0] : box[1, 0]]
