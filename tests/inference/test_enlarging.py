import cv2
import numpy as np
import pytest

from facade_jax.inference.enlarging import most_probable


@pytest.mark.parametrize("size", [(50, 70), (301, 403), (20, 900), (900, 20), (1, 4000)])
def test_enlarged_labels_are_those_of_the_enlarged_probabilities(size):
    logits = np.random.default_rng(0).standard_normal((5, 6, 7), np.float32)
    odds = np.exp([3 * cv2.resize(plane, (48, 40)) for plane in logits])
    planes = odds / odds.sum(axis=0)
    expected = np.argmax([cv2.resize(plane, size[::-1]) for plane in planes], axis=0)
    labels = most_probable(planes, size)
    assert (labels.shape, labels.dtype) == (size, np.uint8)
    assert (labels == expected).mean() > 0.995
