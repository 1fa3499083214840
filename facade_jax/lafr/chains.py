"""The default rule's line detector: chains of edge pixels, cut until each piece is straight.

It does LSD's job in whole-array steps, and is many times quicker.
"""

import cv2
import numpy as np

_TONES = np.round(255 * np.log1p(np.arange(256) / 40) / np.log1p(255 / 40)).astype(np.uint8)
"""Logarithms give a window in shade the contrast that it would have in the sun."""
_LEAST_GRADIENT = 14
"""A step of a grey level gives about three."""
_SHORTEST = 9
"""In pixels."""
_MAX_WOBBLE = 0.3
"""The root mean square distance of a piece's pixels from its line."""
_CUTS = 3


def chain_segments(grey: np.ndarray) -> np.ndarray:
    """float (segments, 2 ends, 2): x and y, in pixel-corner coordinates."""
    if min(grey.shape) < 3:
        return np.zeros((0, 2, 2))
    smooth = cv2.GaussianBlur(cv2.LUT(grey, _TONES), (3, 3), 0)
    gradients = np.empty((2, *grey.shape), np.int16)
    cv2.spatialGradient(smooth, gradients[0], gradients[1])
    kinds = _edge_kinds(gradients)
    # The last pixel of a chain often bends round a corner.
    is_inner = cv2.boxFilter(kinds, -1, (3, 3), normalize=False) > 2 * kinds
    pixels = np.flatnonzero(is_inner & (kinds > 0))
    chains = cv2.connectedComponents(kinds)[1].take(pixels).astype(np.intp)
    long = np.flatnonzero((np.bincount(chains) >= _SHORTEST).take(chains))
    pixels, chains = pixels.take(long), chains.take(long)

    width, is_level = grey.shape[1], kinds.take(pixels) > 2
    y = pixels // width
    x = pixels - y * width
    swap = is_level * (y - x)
    # The top of a parabola through three gradients places the edge within its pixel.
    at, step = pixels + is_level * grey.size, 1 + is_level * (width - 1)
    before, peak, after = (gradients.take(at + side) for side in (-step, 0, step))
    across = x + swap + (after - before) / (4.0 * peak - 2 * (before + after))
    return _straight_pieces(chains, (y - swap).astype(np.float64), across, is_level) + 0.5


def _edge_kinds(gradients: np.ndarray) -> np.ndarray:
    """uint8: 1 or 2 on upright edges and 3 or 4 on level ones, by which side is the brighter.

    Edges are a pixel thick, and those of different kinds do not touch.
    """
    width = gradients.shape[2]
    signed = gradients.reshape(2, -1)
    strengths, inner = abs(signed), slice(width, -width)
    kinds: np.ndarray = np.zeros(signed.shape[1], np.uint8)
    for axis, step in enumerate((1, width)):
        own = strengths[axis]
        is_edge = own[inner] > strengths[1 - axis, inner]
        is_edge &= own[inner] >= _LEAST_GRADIENT
        is_edge &= own[inner] > own[width - step :][: len(is_edge)]
        is_edge &= own[inner] >= own[width + step :][: len(is_edge)]
        kind = (signed[axis, inner] > 0).view(np.uint8) + (1 + 2 * axis)
        kinds[inner] += kind * is_edge.view(np.uint8)
    kinds = kinds.reshape(gradients.shape[1:])
    kinds[:, [0, -1]] = 0
    kinds *= (cv2.dilate(kinds, np.ones((3, 3), np.uint8)) == kinds).view(np.uint8)
    return kinds


def _straight_pieces(
    chains: np.ndarray, along: np.ndarray, across: np.ndarray, is_level: np.ndarray
) -> np.ndarray:
    """Fits a line to each chain, and halves those that wobble."""
    segments = []
    for _ in range(_CUTS + 1):
        sizes = np.bincount(chains)
        used = np.flatnonzero(sizes)
        numbers = np.empty(len(sizes), np.intp)
        numbers[used] = np.arange(len(used))
        chains, sizes = numbers.take(chains), sizes[used]
        terms = along, across, along * along, along * across, across * across
        middle, place, spread, shared, wobble = (np.bincount(chains, x) / sizes for x in terms)
        spread, shared = np.maximum(spread - middle**2, 1e-6), shared - middle * place
        slope = shared / spread
        is_straight = wobble - place**2 - slope * shared <= _MAX_WOBBLE**2

        # Evenly spaced pixels reach this far from their middle.
        reach = np.sqrt(3 * spread + 0.25) * [[-1], [1]]
        ends = np.array([place + slope * reach, middle + reach])
        lies = np.empty(len(sizes), bool)
        lies[chains] = is_level
        segments.append(np.where(lies, ends[::-1], ends).T[is_straight & (sizes >= _SHORTEST)])

        bent = np.flatnonzero((~is_straight & (sizes >= 2 * _SHORTEST)).take(chains))
        chains, along, across, is_level = (x.take(bent) for x in (chains, along, across, is_level))
        chains = 2 * chains + (along > middle.take(chains))
    return np.concatenate(segments)
