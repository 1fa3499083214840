import cv2
import numpy as np
import pytest

from facade_jax.lafr import revise
from tests.lafr.scenes import CLASSES, DOOR, TREE, WALL, WINDOW, iou, photograph, wall


def square(margin=0, label=WINDOW):
    labels = wall(300, 300)
    labels[100 - margin : 200 + margin, 100 - margin : 200 + margin] = label
    return labels


def revised(truth, labels, **options):
    return revise(photograph(truth), labels, CLASSES, rule="paper", **options)


@pytest.mark.parametrize("margin", [-12, 0, 12, 18])
def test_sides_jump_to_lines_within_20_pixels(margin):
    revision = revised(square(), square(margin))
    assert iou(revision.labels, square()) > 0.99
    corners = [[100, 100], [200, 100], [200, 200], [100, 200]]
    np.testing.assert_allclose(revision.elements[0].polygon, corners, atol=0.4)


def test_lines_beyond_20_pixels_are_refused():
    assert np.array_equal(revised(square(), square(22)).labels, square(22))


def test_the_nearest_line_wins():
    framed = np.where(square() == WINDOW, WINDOW, square(12, DOOR)).astype(np.uint8)
    assert iou(revised(framed, square(3)).labels, square()) > 0.96
    assert iou(revised(framed, square(10)).labels, square(12)) > 0.96


@pytest.mark.parametrize(("angle", "accepted"), [(0.08, True), (0.12, False)])
def test_lines_may_turn_by_a_tenth_of_a_radian(angle, accepted):
    turn = cv2.getRotationMatrix2D((150, 150), np.degrees(angle), 1)
    truth = cv2.warpAffine(square(), turn, (300, 300), flags=cv2.INTER_NEAREST)
    assert revised(truth, square()).elements[0].revised == accepted


def test_all_four_sides_need_a_line():
    labels = square(5)
    hidden = np.zeros(labels.shape, bool)
    hidden[196:] = True
    revision = revised(square(), labels, occlusion=hidden)
    assert np.array_equal(revision.labels, labels)
    assert not revision.elements[0].revised


def test_the_quadrilateral_replaces_whatever_it_covers():
    labels = square()
    labels[140:160, 90:130] = TREE
    assert (revised(square(), labels).labels[140:160, 101:130] == WINDOW).all()


def test_doors_are_revised_only_on_request():
    truth, labels = square(0, DOOR), square(8, DOOR)
    assert np.array_equal(revised(truth, labels).labels, labels)
    assert iou(revised(truth, labels, targets=["door"]).labels, truth, DOOR) > 0.99


def test_a_thin_bridge_does_not_merge_windows_and_small_ones_are_listed():
    truth = square()
    truth[100:200, 140:160] = WALL
    labels = truth.copy()
    labels[150:153, 140:160] = labels[10:18, 10:18] = WINDOW
    assert sorted(element.revised for element in revised(truth, labels).elements) == [
        False,
        True,
        True,
    ]
