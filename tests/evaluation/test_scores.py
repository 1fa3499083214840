import json

import numpy as np
import pytest

from facade_jax.errors import FacadeError
from facade_jax.evaluation.scores import Scores

# Door is predicted but never labelled; shop is neither.
SCORES = Scores.from_matrix(
    ["wall", "window", "door", "shop"],
    np.array([[6, 1, 1, 0, 0], [1, 1, 0, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]),
)


def test_scores_match_a_calculation_by_hand():
    assert SCORES.iou == pytest.approx(
        {"wall": 600 / 9, "window": 100 / 3, "door": 0, "shop": None}
    )
    assert SCORES.recall == {"wall": 75, "window": 50, "door": None, "shop": None}
    assert SCORES.precision["wall"] == pytest.approx(600 / 7)
    assert (SCORES.pixel_accuracy, SCORES.class_accuracy) == (70, 62.5)
    assert SCORES.mean_iou == pytest.approx(100 / 3)
    assert SCORES.f1 == pytest.approx((80 + 50 + 0) / 3)


def test_an_absent_class_is_null_in_json_and_a_dash_in_the_table():
    assert json.loads(json.dumps(SCORES.as_dict()))["iou"]["shop"] is None
    rows = [line.split() for line in SCORES.table().splitlines()]
    assert ["wall", "66.67", "85.71", "75.00", "80.00", "8"] in rows
    assert ["shop", "-", "-", "-", "-", "0"] in rows
    assert ["mean", "IoU", "33.33"] in rows


def test_nothing_to_score_is_an_error():
    with pytest.raises(FacadeError, match="no labelled pixels"):
        Scores.from_matrix(["wall"], np.zeros((1, 2), int))
