import numpy as np
import pytest

from facade_jax.facade.storeys import count_storeys

WALLS = {
    "a bungalow": ([(1, 2.3)], 3, 1),
    "a tall ground floor of shops": ([(5.5, 7), (8.5, 10), (11.5, 13)], 14, 4),
    "garages under one row": ([(4, 5.3)], 6, 2),
    "a cellar": ([(0.1, 0.6), (2, 3.6), (5, 6.6)], 7.5, 2),
    "dormers": ([(1, 2.5), (4, 5.5), (6.8, 8)], 6.2, 2),
    "a level with no windows": ([(1, 2.5), (4, 5.5), (7, 8.5), (13, 14.5)], 15.5, 5),
    "fanlights": ([(1, 2.5), (2.7, 3), (4.5, 6), (8, 9.5), (11.5, 13)], 14, 4),
    "no windows": ([], 9, 1),
}


@pytest.mark.parametrize("unit", [1, 40])
@pytest.mark.parametrize(("rows", "height", "storeys"), WALLS.values(), ids=WALLS)
def test_storeys_are_the_levels_between_the_ground_and_the_eaves(rows, height, storeys, unit):
    assert count_storeys(unit * np.reshape(rows, (-1, 2)), unit * height) == storeys
