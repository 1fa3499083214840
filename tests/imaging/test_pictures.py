import numpy as np

from facade_jax.imaging.classes import palette
from facade_jax.imaging.pictures import overlay

CLASSES = ("wall", "window", "door")


def pure_colours(size):
    """Over a black photo, only the key shows a class's colour undimmed."""
    labels = np.zeros(size, np.uint8)
    labels[size[0] // 2 :] = 2
    picture = overlay(np.zeros((*size, 3), np.uint8), labels, CLASSES)
    assert picture.shape == (*size, 3)
    return [bool((picture == colour).all(axis=-1).any()) for colour in palette(CLASSES)]


def test_the_key_lists_the_classes_that_are_present():
    assert pure_colours((300, 200)) == [True, False, True]


def test_a_small_or_thin_overlay_has_no_key():
    assert pure_colours((60, 60)) == pure_colours((10, 2000)) == [False] * 3
