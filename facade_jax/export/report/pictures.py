"""A small copy of a photo, and a frontal view with its elements drawn in."""

import numpy as np

from facade_jax.facade.layout import Facade
from facade_jax.imaging.classes import ECP_COLOURS
from facade_jax.imaging.pictures import draw_outlines
from facade_jax.imaging.scaling import resize, size_within

LONGEST_SIDE = 1200


def preview(photo: np.ndarray) -> np.ndarray:
    return resize(photo, size_within(photo.shape, LONGEST_SIDE))


def drawn_view(picture: np.ndarray, facade: Facade) -> np.ndarray:
    """The rectified photo with each element's outline. An inferred one is crossed too."""
    size = size_within(picture.shape, LONGEST_SIDE, most=2)
    drawn, scale = resize(picture, size).copy(), size[0] / len(picture)
    for element in reversed(facade.elements):
        colour, box = ECP_COLOURS[element.kind], np.multiply(element.box, scale)
        draw_outlines(drawn, [np.multiply(element.polygon, scale)], colour, 2)
        if element.visibility == "inferred":
            draw_outlines(drawn, np.reshape([*box, *box[::3], *box[2:0:-1]], (2, 2, 2)), colour, 1)
    return drawn
