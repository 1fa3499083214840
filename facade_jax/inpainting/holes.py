"""What to paint over by default: the part of each occluder that has a building behind it."""

import cv2
import numpy as np

from facade_jax.data.occluders import is_any
from facade_jax.facade.surfaces import LEAST_SEEN
from facade_jax.imaging.scaling import resize, resize_mask, size_within
from facade_jax.inference.parse import Parse
from facade_jax.vocabulary import IN_WALL, OCCLUDERS, ROOFS

FRINGE = 0.01
"""Of the photo's longer side: the margin round predicted occluders, for their twigs."""
COARSE = 512
"""The longer side at which buildings are told from the parser's slips."""
RIM = 7
"""In those pixels. What overlaps a building's outline by less stands behind it."""


def occluders_of(parse: Parse) -> tuple[np.ndarray, np.ndarray]:
    """bool, with a margin: all the occluders, and what of them hides a building."""
    is_named = is_any(parse.labels, parse.classes, OCCLUDERS).view(bool)
    is_built = is_any(parse.labels, parse.classes, IN_WALL | ROOFS).view(bool)
    found, size = parse.occlusion | is_named, size_within(is_built.shape, COARSE)
    hidden, named, built = (resize_mask(x, size) for x in (found, is_named, is_built))
    if named.any():  # A class of trees does not say what is behind them.
        built |= named & _hulls(built)
        is_built |= is_named & resize_mask(built, found.shape)

    pieces = cv2.connectedComponents((~_grown(~built, RIM)).view(np.uint8))[1].astype(np.intp)
    # The parser also completes windows on lawns, of which nothing is seen.
    seen = np.bincount(pieces.ravel(), ~hidden.ravel())
    is_building = seen >= LEAST_SEEN * np.bincount(pieces.ravel())
    wanted = _grown(is_building[pieces] & (pieces > 0) & hidden, RIM + 1) & built
    wanted = resize(wanted.view(np.uint8) * np.uint8(255), found.shape) > 0
    reach = round(FRINGE * max(found.shape))
    return _grown(found, reach), _grown(found & wanted & is_built, reach) & is_built


def _grown(mask: np.ndarray, reach: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * reach + 1,) * 2, np.uint8)).view(bool)


def _hulls(mask: np.ndarray) -> np.ndarray:
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    result = np.zeros(mask.shape, np.uint8)
    for outline in outlines:
        cv2.fillConvexPoly(result, cv2.convexHull(outline), (1,))
    return result.view(bool)
