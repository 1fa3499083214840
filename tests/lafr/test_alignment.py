import numpy as np
import pytest

from facade_jax.lafr.alignment import align
from facade_jax.lafr.quads import TOP, Quads


def aligned_tops(tops, labels=(1, 1, 1, 1), slope=0.0):
    """Four windows in a row that climbs by `slope`; returns their tops above that row's line."""
    lefts = 50 * np.arange(4)
    boxes = np.array(
        [[[left, top], [left + 30, 60]] for left, top in zip(lefts, tops, strict=True)]
    )
    quads = Quads.from_boxes(boxes + slope * lefts[:, None, None] * [0, 1])
    quads.slopes[:, TOP:] = slope
    return align(quads, np.array(labels), np.full((4, 4), 2.0)).positions[:, TOP] - slope * lefts


@pytest.mark.parametrize("slope", [0, 0.3])
def test_a_side_moves_towards_its_row(slope):
    assert aligned_tops([20, 22, 20, 20], slope=slope) == pytest.approx([20, 21, 20, 20], abs=0.35)


def test_a_window_of_another_height_is_not_pulled_in():
    assert aligned_tops([20, 32, 20, 20]).tolist() == [20, 32, 20, 20]


def test_a_door_does_not_follow_the_windows():
    assert aligned_tops([20, 22, 20, 20], labels=[1, 2, 1, 1]).tolist() == [20, 22, 20, 20]
