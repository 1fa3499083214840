import cv2
import numpy as np
import pytest

from facade_jax.city.frontal import Extent
from facade_jax.city.joining import joined
from facade_jax.city.sightings import DOOR, HIDDEN, Sighting
from facade_jax.facade.surfaces import ELSEWHERE, OUTSIDE, ROOF, WALL, WINDOW

LENGTH, HEIGHT, SCALE = 12, 10, 20
RATIO = 8 * 1.2 * 1.6 / (LENGTH * HEIGHT)


def cells(windows=True):
    """Three storeys, the lowest with only a door, 2 m from the left and 4 m from the top."""
    own = np.full((340, 320), ELSEWHERE, np.uint8)
    own[50:80, 40:280], own[80:280, 40:280], own[236:280, 100:124] = ROOF, WALL, DOOR
    for top in (96, 160) if windows else ():
        for left in range(58, 280, 60):
            own[top : top + 32, left : left + 24] = WINDOW
    return own


def sighting(own, off=0.0, stretch=1.0, eye=2.0, doubts=()):
    left = LENGTH / 2 - (2 + LENGTH / 2) * stretch + off
    return Sighting(own, Extent(left, (14 - eye) * stretch, SCALE / stretch, 6, 10), 2.3, doubts)


def behind_a_tree(left, right):
    own = cells()
    own[85:230, left:right] = WALL + HIDDEN
    return own


def test_one_view_gives_the_height_the_ratio_and_each_opening():
    wall = joined([sighting(cells())], LENGTH)
    assert (wall.height, wall.window_wall_ratio) == pytest.approx((HEIGHT, RATIO))
    assert (wall.storeys, wall.views, wall.seen_share, wall.flags) == (3, 1, 1, ())
    assert wall.openings[0] == ("door", 3, 0, 4.2, 2.2)
    assert wall.openings[1] == ("window", 0.9, 4.4, 2.1, 6)


def test_one_view_sees_behind_the_others_trees_and_each_window_counts_once():
    views = [
        sighting(behind_a_tree(40, 150), off=0.6, eye=1.5),
        sighting(behind_a_tree(100, 210), stretch=1.06),
        sighting(behind_a_tree(170, 280), off=-0.4, stretch=0.96, eye=2.6),
    ]
    assert joined(views[:1], LENGTH).window_wall_ratio < 0.6 * RATIO
    wall = joined(views, LENGTH)
    assert wall.height == pytest.approx(HEIGHT, rel=0.02)
    assert wall.window_wall_ratio == pytest.approx(RATIO, abs=0.01)
    assert sum(x.kind == "window" for x in wall.openings) == 8
    assert wall.seen_share > 0.97 and not wall.flags


def test_a_taller_house_behind_is_no_part_of_the_wall():
    cv2.fillPoly(own := cells(), [np.array([(150, 80), (280, 80), (280, 0)])], WALL)
    assert joined([sighting(own)], LENGTH).height == pytest.approx(HEIGHT, abs=0.1)


def test_a_blank_wall_has_a_ratio_of_0_and_a_missing_one_has_none():
    blank = joined([sighting(cells(windows=False))], LENGTH)
    assert (blank.window_wall_ratio, blank.height, blank.storeys) == (0, HEIGHT, None)
    for surface in (ELSEWHERE, OUTSIDE, WALL + HIDDEN):
        missing = joined([sighting(np.full_like(cells(), surface))], LENGTH)
        assert (missing.window_wall_ratio, missing.height) == (None, None)
        assert missing.flags == ("no_facade",)


def test_a_wall_whose_eaves_are_cut_off_has_no_height_but_a_city_model_s():
    (own := cells())[:140] = OUTSIDE
    wall = joined([sighting(own, doubts=("rough_pose",))], LENGTH)
    assert (wall.height, wall.flags) == (None, ("cut_off", "rough_pose"))
    assert joined([sighting(own)], LENGTH, height=10.5).height == 10.5


def test_views_of_different_windows_are_flagged():
    other = cells(windows=False)
    other[90:270:10, 50:270], other[91:270:10, 50:270] = WINDOW, WINDOW
    assert "views_differ" in joined([sighting(cells()), sighting(other)], LENGTH).flags
