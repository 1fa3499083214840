"""The bundled model, whose base weights are downloaded once."""

import numpy as np
import pytest

import facade_jax
from facade_jax.data.datasets.facades import CLASSES, open_source
from facade_jax.data.example import HIDDEN
from facade_jax.data.splits import split_dataset
from facade_jax.data.synthesis import CLASSES as RENDERED_CLASSES
from facade_jax.data.synthesis import render_facade

pytestmark = pytest.mark.slow(on="3.14")


@pytest.fixture(scope="module")
def parser():
    try:
        return facade_jax.load()
    except facade_jax.FacadeError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip(str(error))


def iou(a, b):
    return np.count_nonzero(a & b) / np.count_nonzero(a | b)


def test_it_finds_the_windows_and_trees_of_a_rendered_facade(parser):
    """It was trained on no rendered facade."""
    photo, labels, occlusion = render_facade(1039, (768, 704))
    parse, hidden = parser(photo), occlusion == HIDDEN
    assert parse.classes == CLASSES
    windows = parse.labels == CLASSES.index("window"), labels == RENDERED_CLASSES.index("window")
    assert iou(*(mask[~hidden] for mask in windows)) > 0.6
    assert iou(parse.occlusion, hidden) > 0.6


def test_it_finds_the_windows_of_held_out_photos(parser, real_data):
    photos = split_dataset(open_source(real_data, "cmp")).test
    examples = list(map(photos.example, photos.stems[:6]))
    found = [parser(x.photo).labels.ravel() == CLASSES.index("window") for x in examples]
    true = [x.labels.ravel() == photos.classes.index("window") for x in examples]
    assert iou(np.concatenate(found), np.concatenate(true)) > 0.6
