"""A short rendered street in the flat colours that `ColourParser` reads."""

import functools

import cv2
import numpy as np

from facade_jax.city.rendered import RenderedDistrict
from facade_jax.data import synthesis
from facade_jax.data.synthesis.district import Front, plan_town
from tests.facade.streets import CLASSES, COLOURS, TREE, grainy

WIDTH = 1536
BAY, STOREY, WINDOW = 30, 32, (12, 16)
"""In tenths of a metre."""
RATIO = np.prod(WINDOW) / (BAY * STOREY)


def front(storeys, bays):
    bay = np.full((STOREY, BAY), synthesis.CLASSES.index("wall"), np.uint8)
    bay[7 : 7 + WINDOW[1], 9 : 9 + WINDOW[0]] = synthesis.CLASSES.index("window")
    labels = np.tile(bay, (storeys, bays))
    return Front(np.dstack([labels] * 3), labels, bays * BAY / 10, storeys * STOREY / 10, storeys)


@functools.cache
def street():
    """Two houses on either side, and three cameras between them."""
    fronts = [front(3, 5), front(4, 4), front(4, 6), front(5, 5)]
    town = plan_town(np.random.default_rng(3), fronts, (2, 1), (32, 34), tree_share=0)
    return RenderedDistrict(town, seed=1, width=WIDTH, tilt=0)


def in_colours(view):
    """Each house is a little lighter or darker than its neighbours."""
    table = np.uint8([COLOURS[CLASSES.index(x) if x in CLASSES else 0] for x in synthesis.CLASSES])
    photo, is_wall = table[view.labels], view.labels == synthesis.CLASSES.index("wall")
    photo[is_wall] -= np.uint8(view.sides[is_wall, None] // 4 % 3 * 12)
    photo[view.hidden > 0] = TREE
    return grainy(cv2.GaussianBlur(photo, (3, 3), 0.6))


@functools.cache
def panorama(number):
    return in_colours(street().view(number))
