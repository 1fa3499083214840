"""Turning a mask painted in class colours into indices, even after resampling or JPEG."""

import cv2
import numpy as np

from facade_jax.errors import FacadeError

_NEAR = 48
"""How far, in RGB, a pixel may be from a class's colour and still plainly show that class."""

_EDGE_WINDOW = np.ones((7, 7), np.uint8)
_SOLID_WINDOW = np.ones((3, 3), np.uint8)
_NO_MATCH = -1
ADVICE = 'classes.json can give your own, as {"wall": [200, 0, 0], ...}'


def match_colours(pixels: np.ndarray, colours: np.ndarray, source: str) -> np.ndarray:
    """For each RGB pixel, the row of `colours` that it shows. An unknown colour is an error."""
    exact = _exact_matches(pixels, colours)
    if exact.min() != _NO_MATCH:
        return exact

    nearest, distance = _nearest(pixels, colours)
    # Half red and half yellow is exactly orange, so such a colour proves nothing on its own.
    trusted = np.isin(exact, np.flatnonzero(~_is_blend(colours)))
    on_edge = np.zeros_like(trusted)
    best = np.full(distance.shape, np.inf, np.float32)
    matches = nearest.copy()
    # An edge pixel is a mixture of the regions that meet there: it goes to the closest of them.
    for index, colour in enumerate(colours):
        solid = cv2.erode(((nearest == index) & (distance <= _NEAR)).view(np.uint8), _SOLID_WINDOW)
        beside = cv2.dilate(solid, _EDGE_WINDOW).view(bool) & ~trusted
        to_colour = np.full_like(best, np.inf)
        to_colour[beside] = _distance(pixels[beside], colour)
        matches[to_colour < best] = index
        np.minimum(best, to_colour, out=best)
        on_edge |= beside

    flat = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _SOLID_WINDOW).max(axis=2) <= 2
    far = distance > _NEAR
    stray = far & ~on_edge
    # Fine detail in a JPEG leaves a few pixels that are far from every colour and every region.
    unknown = (far & flat) | (stray if stray.mean() > 0.01 else False)
    if unknown.any():
        raise FacadeError(f"{source}: {_describe_unknown(pixels, unknown)}; {ADVICE}")
    return matches


def pack(pixels: np.ndarray) -> np.ndarray:
    """One uint32 for each RGB colour."""
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA).view(np.uint32)[..., 0]


def _exact_matches(pixels: np.ndarray, colours: np.ndarray) -> np.ndarray:
    packed = pack(pixels)
    matches = np.full(packed.shape, _NO_MATCH, np.int16)
    for index, code in enumerate(pack(colours[None])[0]):
        np.copyto(matches, index, where=packed == code)
    return matches


def _distance(pixels: np.ndarray, colour: np.ndarray) -> np.ndarray:
    difference = pixels.astype(np.float32) - colour
    return np.sqrt(np.einsum("...c,...c->...", difference, difference))


def _nearest(pixels: np.ndarray, colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    nearest = np.zeros(pixels.shape[:2], np.int16)
    best = np.full(pixels.shape[:2], np.inf, np.float32)
    for index, colour in enumerate(colours):
        distance = _distance(pixels, colour)
        np.copyto(nearest, index, where=distance < best)
        np.minimum(best, distance, out=best)
    return nearest, best


def _is_blend(colours: np.ndarray) -> np.ndarray:
    """Which colours lie halfway between two others."""
    first, second = np.triu_indices(len(colours), k=1)
    halfway = (colours[first].astype(np.float32) + colours[second]) / 2
    return np.array([(_distance(halfway, colour) < 2).any() for colour in colours])


def _describe_unknown(pixels: np.ndarray, unknown: np.ndarray) -> str:
    found, counts = np.unique(pixels[unknown], axis=0, return_counts=True)
    commonest = found[counts.argmax()]
    count = (pixels == commonest).all(axis=2).sum()
    others = f" (and {len(found) - 1} more unknown colours)" if len(found) > 1 else ""
    return f"the colour {tuple(commonest.tolist())} of {count} pixels is no class's colour{others}"
