import numpy as np
import pytest

from facade_jax.errors import FacadeError
from facade_jax.evaluation.boundaries import Boundaries
from facade_jax.vocabulary import IGNORE

CLASSES = ("wall", "window", "door")


def split_at(column, shape=(480, 640)):
    labels = np.zeros(shape, np.uint8)
    labels[:, column:] = 1
    return labels


def scored(*pairs, **options):
    boundaries = Boundaries(CLASSES, **options)
    for labels, predicted in pairs:
        boundaries.add(labels, predicted)
    return boundaries


def test_a_perfect_prediction_scores_100_and_absent_classes_are_left_out():
    boundaries = scored((split_at(300), split_at(300)))
    assert boundaries.class_f_scores() == {"wall": 100, "window": 100, "door": None}
    assert boundaries.f_score() == 100


@pytest.mark.parametrize(("shift", "expected"), [(2, 100), (-2, 100), (3, 0), (-3, 0)])
def test_the_tolerance_is_two_pixels_at_480_by_640(shift, expected):
    assert scored((split_at(300), split_at(300 + shift))).f_score() == expected


@pytest.mark.parametrize(
    ("shape", "shift", "expected"), [((960, 1280), 4, 100), ((20, 20), 1, 100), ((20, 20), 2, 0)]
)
def test_the_tolerance_follows_the_diagonal_down_to_one_pixel(shape, shift, expected):
    assert scored((split_at(10, shape), split_at(10 + shift, shape))).f_score() == expected


def test_the_tolerance_can_be_chosen():
    assert scored((split_at(300), split_at(308)), tolerance=0.01).f_score() == 100


def test_a_spurious_outline_costs_precision_only():
    predicted = split_at(300)
    predicted[:, :100] = 1
    assert scored((split_at(300), predicted)).f_score() == pytest.approx(200 / 3)


def test_photos_count_by_the_length_of_their_outlines():
    right = split_at(300, (300, 640)), split_at(300, (300, 640))
    wrong = split_at(300, (100, 640)), split_at(400, (100, 640))
    assert scored(right, wrong).f_score() == pytest.approx(75)


def test_a_missed_class_scores_zero():
    assert scored((split_at(300), split_at(640))).class_f_scores()["window"] == 0


def test_an_unlabelled_seam_is_still_a_boundary():
    labels = split_at(300)
    labels[:, 299:301] = IGNORE
    assert scored((labels, split_at(300))).f_score() == 100
    assert scored((labels, split_at(310))).f_score() == 0


def test_outlines_deep_in_unlabelled_areas_are_not_scored():
    labels, predicted = split_at(300), split_at(300)
    labels[:200] = IGNORE
    predicted[50:100, 50:100] = 2
    assert scored((labels, predicted)).class_f_scores() == {
        "wall": 100,
        "window": 100,
        "door": None,
    }


def test_without_any_outline_there_is_no_score():
    unlabelled = np.full((4, 4), IGNORE, np.uint8)
    pixel = np.zeros((1, 1), np.uint8)
    assert scored((pixel, pixel), (unlabelled, split_at(2, (4, 4)))).f_score() is None


def test_masks_of_different_sizes_are_refused():
    with pytest.raises(FacadeError, match=r"\(4, 5\).*\(4, 4\)"):
        scored((split_at(2, (4, 4)), split_at(2, (4, 5))))
