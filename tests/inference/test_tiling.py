import numpy as np
import pytest

from facade_jax.imaging.scaling import working_size
from facade_jax.inference.enlarging import likelier_than_not, most_probable
from facade_jax.inference.passes import MULTI_SCALE, Passes, averaged
from facade_jax.inference.tiling import Tiling, band_for, tile_starts


def pixelwise(tiles):
    return (np.moveaxis(tile, -1, 0) for tile in tiles)


@pytest.mark.parametrize("seed", range(30))
def test_tiling_a_pixelwise_network_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    image = rng.integers(0, 256, (*rng.integers(1, 90, 2), 3), np.uint8)
    tiling = Tiling(image.shape[:2], (16, 24), rng.uniform(0.3, 1))
    tiles = list(tiling.cut(image))
    assert {tile.shape for tile in tiles} == {(16, 24, 3)}
    blended = tiling.blend(pixelwise(tiles))
    np.testing.assert_allclose(blended, np.moveaxis(image, -1, 0), atol=1e-3)


def test_the_papers_tiles():
    assert tile_starts(1024, 512, int(512 * MULTI_SCALE.stride)) == [0, 170, 340, 510, 512]
    assert len(tile_starts(2048, 640, 320)) * len(tile_starts(1024, 640, 320)) == 18


def test_every_pass_is_turned_back_before_averaging():
    photo = np.tile(np.arange(0, 240, 2, np.uint8)[:, None], (40, 1, 3))
    for passes, tolerance in [(MULTI_SCALE, 1), (Passes(), 1e-3)]:
        planes = averaged(pixelwise, photo, (40, 120), (32, 32), passes)
        np.testing.assert_allclose(255 * planes, np.moveaxis(photo, -1, 0), atol=tolerance)


def test_a_scale_that_fits_a_tile_costs_one_tile():
    seen = []

    def network(tiles):
        seen.extend(tiles)
        return pixelwise(seen)

    passes = Passes((0.5, 1, 2), flip=True, stride=1)
    averaged(network, np.zeros((32, 20, 3), np.uint8), (32, 20), (32, 32), passes)
    assert len(seen) == 2 * (1 + 1 + 4)


@pytest.mark.parametrize("shape", [(30, 6000), (6000, 30), (3, 60_000), (1, 180_000)])
def test_a_strip_costs_tiles_for_its_pixels_and_not_for_its_length(shape):
    seen = []

    def network(tiles):
        seen.extend(tiles)
        return pixelwise(seen)

    size = working_size(shape, (512, 512))
    averaged(network, np.zeros((*shape, 3), np.uint8), size, (512, 256), Passes())
    assert len(seen) <= 4 and {tile.shape for tile in seen} == {(512, 256, 3)}


@pytest.mark.parametrize("size", [(5, 333), (333, 7), (1, 100)])
def test_a_strips_bands_go_back_to_their_places(size):
    photo = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    planes = averaged(pixelwise, photo, size, (32, 24), Passes((1, 1), flip=True))
    np.testing.assert_allclose(255 * planes, np.moveaxis(photo, -1, 0), atol=1e-3)


def test_a_small_photo_has_its_tiles_to_itself():
    assert band_for((120, 900), (512, 256)) == (512, 256)


def test_enlarging_puts_a_boundary_between_pixel_centres():
    planes = np.array([[[0.9, 0.1, 0.1]], [[0.1, 0.3, 0.3]], [[0, 0.6, 0.6]]], np.float32)
    assert most_probable(planes, (2, 12))[1].tolist() == [0] * 5 + [2] * 7
    assert likelier_than_not(planes[0], (2, 12))[1].tolist() == [True] * 4 + [False] * 8
    assert not likelier_than_not(planes[1], (2, 12)).any()


def test_at_the_working_size_labels_are_the_argmax():
    planes = np.random.default_rng(0).random((7, 20, 30), np.float32)
    np.testing.assert_array_equal(most_probable(planes, (20, 30)), planes.argmax(axis=0))
