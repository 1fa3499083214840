import dataclasses

import numpy as np
import pytest
from PIL import Image

import facade_jax
from facade_jax import Parser
from facade_jax.data.synthesis import CLASSES, render_facade

pytestmark = pytest.mark.slow(on="3.15")


@pytest.fixture(scope="module")
def parser(model_folder):
    return facade_jax.load(model_folder, precision="float32").parser


def test_any_size_works(parser):
    for size in [(1, 1), (1, 300), (300, 1), (63, 65), (97, 31), (900, 700)]:
        parse = parser(np.full((*size, 3), 99, np.uint8))
        assert parse.labels.shape == parse.occlusion.shape == size
        assert (parse.labels.dtype, parse.occlusion.dtype) == (np.uint8, bool)
        assert parse.classes == CLASSES


def test_bytes_carry_the_networks_probabilities(parser):
    photo = render_facade(3, parser.saved.tile).photo
    exact = np.asarray(parser.run_tiles(photo[None]))[0]
    np.testing.assert_allclose(parser.predict(photo), exact, atol=0.51 / 255)


def test_a_path_gives_what_its_upright_array_gives(parser, tmp_path):
    photo, exif = render_facade(1, (90, 70)).photo, Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(photo)).save(tmp_path / "turned.png", exif=exif)
    np.testing.assert_array_equal(parser(tmp_path / "turned.png").labels, parser(photo).labels)


def test_a_large_photo_parses_like_a_small_one(parser):
    photo = render_facade(2, (96, 72)).photo
    large = photo.repeat(20, 0).repeat(20, 1)
    np.testing.assert_array_equal(parser(large).probabilities, parser(photo).probabilities)


def test_a_model_that_chooses_its_scale_looks_closer_at_small_windows(parser):
    zooming = Parser(dataclasses.replace(parser.saved, opening_size=1000), refine="none")
    photo = render_facade(2, (192, 144)).photo
    assert parser(photo).probabilities.shape[:2] == (96, 72)
    closer = zooming(photo).probabilities
    assert closer.shape[:2] == (288, 216)
    np.testing.assert_allclose(closer.sum(-1), 1, atol=0.02)
