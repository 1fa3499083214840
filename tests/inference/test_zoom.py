import numpy as np
import pytest

from facade_jax.inference.zoom import zoom_for


def windows_of(side, width=683):
    plane = np.zeros((512, width), np.float32)
    for left in range(10, width - side, 2 * side):
        plane[100 : 100 + side, left : left + side] = 0.9
    plane[400, ::4] = 1
    return plane


@pytest.mark.parametrize(
    ("plane", "photo_height", "zoom"),
    [
        (windows_of(25), 3000, 1.6),
        (windows_of(36), 3000, 1),
        (windows_of(90), 3000, 1),
        (windows_of(10, width=384), 3000, 2.26),
        (windows_of(10, width=3000), 3000, 1.75),
        (windows_of(10), 512, 1.5),
        (windows_of(10), 300, 1),
        (np.zeros((512, 683)), 3000, 1.75),
    ],
)
def test_small_windows_are_enlarged_as_far_as_is_useful_and_affordable(plane, photo_height, zoom):
    assert zoom_for(plane, photo_height, wanted=40) == pytest.approx(zoom, abs=0.01)
