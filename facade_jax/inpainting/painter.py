"""Removing occluders from a photo: the generator guesses, and the facade's repeats add detail."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facade_jax import devices
from facade_jax.data.occluders import is_any
from facade_jax.errors import FacadeError
from facade_jax.facade.analysis import views_of
from facade_jax.facade.camera import stretching, warped
from facade_jax.facade.rectification import View
from facade_jax.imaging.photo import PhotoLike, open_photo
from facade_jax.imaging.scaling import check_shape, resize, resize_mask, scaled_size, size_within
from facade_jax.inference.completion import shipped_completer
from facade_jax.inference.network import Network
from facade_jax.inference.parse import Parse
from facade_jax.inference.passes import Passes, averaged
from facade_jax.inference.zoom import usual_side
from facade_jax.inpainting import repetition
from facade_jax.inpainting.copying import Copy, copy_into
from facade_jax.inpainting.guides import GUIDES, guide_table, guided_picture
from facade_jax.inpainting.holes import occluders_of
from facade_jax.models.inpainter import Inpainter
from facade_jax.models.layers import Mode
from facade_jax.profiling import stage
from facade_jax.vocabulary import IGNORE, OCCLUDERS
from facade_jax.weights.saved_model import INPAINTER_FOLDER, read_saved_model

FEWEST_PIXELS, MOST_PIXELS, LONGEST = 256**2, 512**2, 2048
"""Of the picture in which sources are looked for."""
DOUBT = 0.4
"""The weight of a second guess without the guide, since a completed parse may be wrong."""


class Inpainted(NamedTuple):
    photo: np.ndarray
    hole: np.ndarray
    """bool: what was painted. Every other pixel is the photo's own."""


class Painter:
    """A saved generator, or the shipped one. Several threads may call it at once."""

    def __init__(self, generator: Path | str | None = None, precision: str = "auto") -> None:
        self._precision = precision
        self.saved = read_saved_model(INPAINTER_FOLDER if generator is None else generator)
        if not isinstance(self.saved.model, Inpainter):
            raise FacadeError(f"{generator}: is not an inpainting generator")
        self._network = Network(self.saved, Mode(devices.compute_dtype(precision)), True)

    def __call__(
        self,
        photo: PhotoLike,
        parse: Parse,
        mask: np.ndarray | None = None,
        *,
        views: list[View] | None = None,
        copy: bool = True,
    ) -> Inpainted:
        """Removes `mask`, or else what hides a building. Without `copy`, only the guess is used.

        `views` are those of its walls, if they have already been found.
        """
        photo = open_photo(photo).pixels
        if parse.labels.shape != photo.shape[:2]:
            raise FacadeError("the parse is of another photo: their sizes differ")
        check_shape("mask", mask, photo.shape[:2])
        if mask is not None and np.asarray(mask).dtype.kind == "f" and (np.asarray(mask) % 1).any():
            raise FacadeError("the mask holds fractions; give a bool array, such as mask > 0.5")
        covered, hole = occluders_of(parse) if mask is None else [np.asarray(mask, bool)] * 2
        if not hole.any():
            return Inpainted(photo.copy(), hole)
        with stage("generate"):
            guide, hidden = _guide(parse, covered, mask is not None, self._precision)
            guess = self._guess(resize(photo, guide.shape), guide, hidden)
        with stage("match"):
            views = views_of(parse)[0] if copy and views is None else views or []
            wanted = _touched(hole, guide.shape)
            copies = list(_copies(photo.shape, views, guess, guide, hidden, wanted)) if copy else []
        with stage("copy"):
            is_window = guide == GUIDES.index("window")
            filled = copy_into(photo, np.ascontiguousarray(hole), guess, hidden, is_window, copies)
        return Inpainted(filled, hole)

    def _guess(self, photo: np.ndarray, guide: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        own_side = self.saved.opening_size or repetition.SIDE
        size = scaled_size(guide.shape, own_side / repetition.SIDE)
        small, own, hole = resize(photo, size), resize_mask(guide, size), _touched(hidden, size)
        guided, blind = (
            averaged(
                self._network.map, guided_picture(small, x, hole), size, self.saved.tile, Passes()
            )
            for x in (own, 0 * own)
        )
        planes = guided + DOUBT * (blind - guided)
        painted = resize(cv2.merge(list(planes)), guide.shape)
        return np.where(hidden[..., None], cv2.convertScaleAbs(painted, alpha=255), photo)


def _guide(
    parse: Parse, hole: np.ndarray, is_drawn: bool, precision: str
) -> tuple[np.ndarray, np.ndarray]:
    """The completed parse in GUIDES, and the hole, at the scale at which sources are looked for."""
    table, most = guide_table(parse.classes), math.sqrt(MOST_PIXELS / hole.size)
    coarse = resize_mask(parse.labels, scaled_size(hole.shape, most))
    side = usual_side(cv2.LUT(coarse, table) == GUIDES.index("window")) or repetition.SIDE
    shrink = np.clip(repetition.SIDE / side, math.sqrt(FEWEST_PIXELS / MOST_PIXELS), 1)
    size = size_within(hole.shape, LONGEST, min(most * shrink, 1))
    labels, hidden = resize_mask(parse.labels, size), _touched(hole, size)

    # The parser has completed what it knew to be hidden, but not a tree class or a user's mask.
    unknown = is_any(labels, parse.classes, OCCLUDERS)
    if is_drawn:
        unknown |= ~resize_mask(parse.occlusion, size)
    unknown = cv2.morphologyEx(unknown & hidden, cv2.MORPH_OPEN, np.ones((7, 7)))
    if np.count_nonzero(unknown) > repetition.SIDE**2 / 2:
        labels = np.where(unknown, np.uint8(IGNORE), labels)
        labels = shipped_completer(None, precision).labels(labels, parse.classes, unknown, Passes())
    return cv2.LUT(labels, table), hidden


def _touched(mask: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """At a smaller size: the pixels that any of the mask's would colour."""
    return resize(mask.view(np.uint8) * np.uint8(255), size) > 0


def _copies(
    shape: tuple[int, ...],
    views: list[View],
    guess: np.ndarray,
    guide: np.ndarray,
    hidden: np.ndarray,
    left: np.ndarray,
) -> Iterator[Copy]:
    """Each oblique wall repeats in its own frontal view. All else is taken as it is seen."""
    to_guess = stretching(shape, guess.shape)
    for view in (view for view in views if view.obliqueness):
        scale = min(to_guess[0, 0], math.sqrt(MOST_PIXELS / math.prod(view.size)))
        size = scaled_size(view.size, scale)
        to_view = stretching(view.size, size) @ view.from_photo
        matrix = to_view @ np.linalg.inv(to_guess)
        own, is_seen, wanted = (
            warped(x.view(np.uint8), matrix, size, cv2.INTER_NEAREST, 0)
            for x in (guide, ~hidden, left)
        )
        picture = warped(guess, matrix, size, cv2.INTER_LINEAR)
        for match in repetition.find_matches(picture, own, is_seen, wanted):
            yield Copy.of(match, to_view)
        inside = np.ones(size, np.uint8)
        left = left & (
            warped(inside, np.linalg.inv(matrix), guide.shape, cv2.INTER_NEAREST, 0) == 0
        )
    for match in repetition.find_matches(guess, guide, ~hidden, left):
        yield Copy.of(match, to_guess)
