import numpy as np
import pytest

from facade_jax.inference.enlarging import most_probable
from facade_jax.inference.passes import MULTI_SCALE, Passes, averaged
from facade_jax.inference.tiling import tiled, window_starts


@pytest.mark.parametrize("seed", range(30))
def test_tiling_a_pixelwise_network_changes_nothing(seed):
    rng, shapes = np.random.default_rng(seed), set()
    image = rng.integers(0, 256, (*rng.integers(1, 90, 2), 3), np.uint8)

    def network(windows):
        shapes.add(windows.shape)
        return windows[..., :2].astype(np.float32)

    result = tiled(network, image, (16, 24), rng.uniform(0.3, 1), batch_size=4)
    np.testing.assert_allclose(result, image[..., :2], atol=1e-3)
    assert shapes <= {(1, 16, 24, 3), (4, 16, 24, 3)}


def test_the_papers_windows():
    assert window_starts(1024, 512, int(512 * MULTI_SCALE.stride)) == [0, 170, 340, 510, 512]
    assert len(window_starts(2048, 640, 320)) * len(window_starts(1024, 640, 320)) == 18


def test_every_pass_is_turned_back_before_averaging():
    photo, sizes = np.tile(np.arange(0, 240, 2, np.uint8)[:, None], (40, 1, 3)), []

    def predict(image):
        sizes.append(len(image))
        return image.astype(np.float32)

    np.testing.assert_allclose(averaged(predict, photo, (40, 120), MULTI_SCALE), photo, atol=1)
    assert sizes == [side for side in range(20, 81, 10) for _ in range(2)]
    np.testing.assert_array_equal(averaged(predict, photo, (40, 120), Passes()), photo)


def test_enlarging_puts_a_boundary_between_pixel_centres():
    probabilities = np.array([[[0.9, 0.1, 0], [0.1, 0.3, 0.6], [0.1, 0.3, 0.6]]], np.float32)
    assert most_probable(probabilities, (2, 12))[1].tolist() == [0] * 5 + [2] * 7
