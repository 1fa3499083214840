import cv2
import numpy as np
import pytest

from facade_jax.imaging.scaling import resize


@pytest.mark.parametrize("shape", [(1200, 1600), (2403, 2001)])
def test_a_large_photo_shrinks_nearly_as_it_would_in_one_step(shape):
    y, x = np.ogrid[: shape[0], : shape[1]]
    photo = np.uint8(100 * (y > 0.9 * shape[0]) + 100 * (x > 0.9 * shape[1]) + 50 * (x % 3 == 0))
    photo = np.dstack([photo] * 3)
    expected = cv2.resize(photo, (131, 97), interpolation=cv2.INTER_AREA)
    assert cv2.absdiff(resize(photo, (97, 131)), expected).max() <= 8


def test_no_thin_line_of_a_large_mask_is_lost():
    mask = np.zeros((1001, 2001), np.uint8)
    mask[:, 5::23] = 255
    assert np.count_nonzero(resize(mask, (100, 400))[0]) >= np.count_nonzero(mask[0])
