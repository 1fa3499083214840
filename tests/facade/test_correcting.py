import numpy as np

from facade_jax.facade.correcting import erase
from facade_jax.facade.layout import Box
from facade_jax.facade.surfaces import ROOF, WALL, WINDOW


def test_a_removed_window_is_wall_in_a_gable_and_roof_in_a_roof():
    surfaces = np.array([[x, WINDOW, WINDOW, ROOF] for x in (ROOF, WALL, WINDOW)], np.uint8)
    erase(surfaces, surfaces == WINDOW, Box(0, 2, 4, 3))
    assert surfaces[:, 1:3].tolist() == [[ROOF, ROOF], [WALL, WALL], [WALL, WALL]]
