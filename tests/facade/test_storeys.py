import numpy as np
import pytest

from facade_jax.facade.scale import estimated_height
from facade_jax.facade.storeys import count_storeys

DOOR = [(0, 2.1)]
WALLS = {
    "a bungalow": ([(1, 2.3)], DOOR, 3, 1),
    "a bungalow with slits in its garage": ([(1.7, 1.9)], DOOR, 3.4, 1),
    "a tall ground floor": ([(5.5, 7), (8.5, 10), (11.5, 13)], [], 14, 4),
    "very tall shops": ([(6.5, 8), (9.5, 11), (12.5, 14), (15.5, 17)], [(0, 4.5)], 18, 5),
    "garages under one row": ([(4, 5.3)], [], 6, 2),
    "a transom and a wing": ([(0.8, 2), (2.2, 2.7), (3.8, 5)], DOOR, 5.6, 2),
    "a raised ground floor": ([(0.2, 0.7), (2, 3.6), (5.2, 6.8)], DOOR, 7.6, 2),
    "a cellar": ([(0.1, 0.6), (2, 3.6), (5, 6.6)], [], 7.5, 2),
    "glass down to the ground": ([(0, 2.8), (4, 6.5)], [], 8, 2),
    "dormers": ([(1, 2.5), (4, 5.5), (6.8, 8)], [], 6.2, 2),
    "a level with no windows": ([(1, 2.5), (4, 5.5), (7, 8.5), (13, 14.5)], [], 15.5, 5),
    "fanlights": ([(1, 2.5), (2.7, 3), (4.5, 6), (8, 9.5), (11.5, 13)], [], 14, 4),
    "no windows": ([], [], 9, 1),
}


@pytest.mark.parametrize(("rows", "doors", "height", "storeys"), WALLS.values(), ids=WALLS)
def test_storeys_are_the_levels_between_the_ground_and_the_eaves(rows, doors, height, storeys):
    for unit in (1, 40):
        spans = (unit * np.reshape(x, (-1, 2)) for x in (rows, doors))
        assert count_storeys(*spans, unit * height) == storeys


def test_a_door_corrects_the_scale_of_the_storeys_unless_it_is_a_gate():
    alone = estimated_height(2, 650, 0)
    assert alone == 5.8 == estimated_height(2, 650, 400)
    assert alone < estimated_height(2, 650, 210) < 6.5
