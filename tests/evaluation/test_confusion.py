import numpy as np
import pytest

from facade_jax.errors import FacadeError
from facade_jax.evaluation.confusion import Confusion
from facade_jax.vocabulary import IGNORE


@pytest.mark.parametrize("dtype", [np.uint8, np.int32])
def test_counts_add_up_over_photos_of_any_size(dtype):
    labels, predicted = np.random.default_rng(0).integers(0, 40, (2, 500, 301)).astype(dtype)
    confusion = Confusion([str(index) for index in range(40)])
    confusion.add(labels[:7], predicted[:7])
    confusion.add(labels[7:], predicted[7:])
    expected = np.zeros((40, 41), int)
    np.add.at(expected, (labels, predicted), 1)
    np.testing.assert_array_equal(confusion.matrix, expected)


def test_ignored_labels_are_skipped_but_a_prediction_of_no_class_is_wrong():
    confusion = Confusion(["wall", "window"])
    confusion.add(np.array([IGNORE, 0, 0, 1]), np.array([1, 0, IGNORE, 1]))
    assert confusion.matrix.tolist() == [[1, 0, 1], [0, 1, 0]]
    assert confusion.scores().iou == {"wall": 50, "window": 100}


def test_shapes_must_agree():
    with pytest.raises(FacadeError, match=r"\(3, 2\).*\(2, 3\)"):
        Confusion(["wall"]).add(np.zeros((2, 3)), np.zeros((3, 2)))
