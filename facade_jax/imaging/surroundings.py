"""What lies round a facade, as far as plain image tests can tell."""

import cv2
import numpy as np

from facade_jax.imaging.scaling import resize, resize_mask, size_within

FILLS = ((0, 16), (125, 131))
"""The ranges of grey with which tools fill the corners of a photo that they straighten."""
WORKING_SIDE = 400
SMOOTH = 8
"""The most by which a sky's grey varies among neighbouring pixels."""


def blank_margins(photo: np.ndarray) -> np.ndarray:
    """bool: the flat areas of a fill's grey that touch the border."""
    small = resize_mask(photo, size_within(photo.shape, WORKING_SIDE))
    fills = [cv2.inRange(small, (low,) * 3, (high,) * 3) for low, high in FILLS]
    is_fill: np.ndarray = np.max(fills, axis=0)
    is_fill &= cv2.inRange(
        cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3))), (0,) * 3, (2,) * 3
    )
    is_fill = cv2.morphologyEx(is_fill, cv2.MORPH_OPEN, np.ones((5, 5)))
    is_fill = cv2.dilate(is_fill, np.ones((3, 3)))
    _, regions = cv2.connectedComponents(np.pad(is_fill, 1, constant_values=255))
    return resize_mask((regions == regions[0, 0])[1:-1, 1:-1], photo.shape)


def open_sky(photo: np.ndarray, candidates: np.ndarray, side: int = WORKING_SIDE) -> np.ndarray:
    """bool: the candidates that are smooth, bright or blue, and joined to the photo's top."""
    size = size_within(photo.shape, side)
    small = resize(photo, size)
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    red, _, blue = cv2.split(small.astype(np.int16))
    is_smooth = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3))) <= SMOOTH
    has_colour = ((grey > 170) & (blue > red - 8)) | ((blue > red + 25) & (blue > 110))
    allowed, blank = resize_mask(candidates, size), resize_mask(blank_margins(photo), size)
    _, regions = cv2.connectedComponents((is_smooth & has_colour & allowed).view(np.uint8))
    depth = np.cumsum(~blank, axis=0)
    touching = regions[: size[0] // 2][depth[: size[0] // 2] <= 6]
    sky = np.isin(regions, touching[touching > 0]).view(np.uint8)
    # The test of smoothness stops a pixel short of the skyline.
    return resize_mask(cv2.dilate(sky, np.ones((3, 3))) > 0, photo.shape) & candidates
