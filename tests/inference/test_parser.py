import numpy as np
import pytest
from PIL import Image

import facade_jax
from facade_jax.data.synthesis import CLASSES, render_facade
from facade_jax.inference import parser as module


@pytest.fixture(scope="module")
def parser(model_folder):
    return facade_jax.load(model_folder)


def test_any_size_works_without_compiling_again(parser):
    parser(render_facade(0).photo)
    programs = module._forward._cache_size()
    for size in [(1, 1), (1, 300), (300, 1), (63, 65), (97, 31), (900, 700)]:
        parse = parser(np.full((*size, 3), 99, np.uint8))
        assert parse.labels.shape == parse.occlusion.shape == size
        assert (parse.labels.dtype, parse.occlusion.dtype) == (np.uint8, bool)
        assert parse.classes == CLASSES
    assert module._forward._cache_size() <= programs + 1


def test_a_path_gives_what_its_upright_array_gives(parser, tmp_path):
    photo, exif = render_facade(1, (90, 70)).photo, Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(photo)).save(tmp_path / "turned.png", exif=exif)
    np.testing.assert_array_equal(parser(tmp_path / "turned.png").labels, parser(photo).labels)


def test_a_large_photo_parses_like_a_small_one(parser):
    photo = render_facade(2, (96, 72)).photo
    large = photo.repeat(20, 0).repeat(20, 1)
    np.testing.assert_array_equal(parser(large).probabilities, parser(photo).probabilities)


def test_there_is_no_bundled_model():
    with pytest.raises(facade_jax.FacadeError, match="no model was given"):
        facade_jax.load()
