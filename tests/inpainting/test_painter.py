import dataclasses

import jax
import numpy as np
import pytest

from facade_jax import Painter
from facade_jax.imaging.metadata import Metadata
from facade_jax.imaging.photo import Photo
from facade_jax.inference.parse import Parse
from facade_jax.inpainting.holes import occluders_of
from facade_jax.models.layers import Mode
from tests.facade.streets import CLASSES, COLOURS, TREE, ColourParser, building, seen, under_the_sky
from tests.tiny import random_variables, saved_model

pytestmark = pytest.mark.slow(on="3.14")


@pytest.fixture(scope="module")
def painter():
    return Painter()


def with_panes(front):
    """Bars of one pixel, which no generator would guess."""
    is_window = (front == front[20, 20]).all(axis=2)
    front[is_window & (np.arange(front.shape[1]) % 6 == 2)] = (70, 100, 130)
    return front


def filled(painter, clean, span, lens=None, **options):
    photo, hole = clean.copy(), np.zeros(clean.shape[:2], bool)
    photo[span], hole[span] = TREE, True
    result, painted = painter(
        photo, ColourParser()(Photo(clean, metadata=Metadata(lens))), hole, **options
    )
    assert (painted == hole).all() and (result[~hole] == photo[~hole]).all()
    return abs(result[span].astype(int) - clean[span]).mean()


def test_a_hidden_window_comes_back_sharp(painter):
    clean, span = under_the_sky(with_panes(building())), np.s_[290:430, 150:280]
    assert filled(painter, clean, span) < 3 < filled(painter, clean, span, copy=False) / 3


def test_only_what_hides_a_building_is_painted(painter):
    photo = under_the_sky(building())
    parse = ColourParser()(photo)
    tree, lawn, slip = np.s_[300:420, 280:420], np.s_[572:, :], np.s_[100:140, 600:640]
    labels, hidden = parse.labels.copy(), np.zeros(parse.labels.shape, bool)
    for span in (tree, lawn, slip):
        photo[span], hidden[span] = TREE, True
    labels[slip] = CLASSES.index("window")
    result, hole = painter(photo, dataclasses.replace(parse, labels=labels, occlusion=hidden))
    assert hole[300:420, 280:338].all() and (result[hole] != TREE).any(axis=1).all()
    assert not (hole[:, 342:].any() or hole[572:].any()) and (result[~hole] == photo[~hole]).all()


def test_a_class_of_trees_is_painted_within_the_buildings_outline():
    labels = np.zeros((200, 300), np.uint8)
    labels[40:160, 40:200], labels[80:120, 160:260], labels[180:] = 1, 2, 2
    parse = Parse.of_mask(Photo(COLOURS[labels]), labels, ("sky", "wall", "tree"))
    _, hole = occluders_of(parse)
    assert hole[80:120, 160:200].all() and not (hole[:, 201:].any() or hole[161:].any())


def test_an_oblique_wall_repeats_in_its_own_plane(painter):
    clean, span = seen(building(), 35, 10, 28)[0], np.s_[230:330, 350:450]
    assert filled(painter, clean, span, lens=28) < 0.8 * filled(painter, clean, span, copy=False)


@pytest.mark.parametrize("span", [np.s_[:90, :70], np.s_[-1:, :], np.s_[:, -50:]])
def test_a_mask_may_touch_the_border(painter, span):
    assert filled(painter, building(), span) < 25


@pytest.mark.parametrize("size", [(1, 1), (3, 700), (45, 29)])
def test_any_size_and_any_share_work(painter, size):
    photo = np.random.default_rng(0).integers(256, size=(*size, 3), dtype=np.uint8)
    parse = ColourParser()(photo)
    assert (painter(photo, parse, np.zeros(size, bool)).photo == photo).all()
    assert painter(photo, parse, np.ones(size, bool)).photo.shape == photo.shape


def test_hidden_pixels_never_reach_the_generator_nor_the_guide_an_unguided_one(monkeypatch):
    monkeypatch.setattr("facade_jax.devices.on_cpu", lambda: False)  # It compiles sooner.
    saved, rng = saved_model("inpainter"), np.random.default_rng(0)
    hidden = rng.random((1, 37, 50, 1)) < 0.4
    colours, other = rng.uniform(-1, 1, (2, 1, 37, 50, 3))
    guide, other_guide = rng.integers(8, size=(2, 1, 37, 50, 1))

    def painted(model, *inputs):
        """One by one, since rounding may differ between the places in a batch."""
        variables, paint = random_variables(model), jax.jit(model.apply, static_argnums=2)
        images = (np.concatenate([*x, hidden], axis=-1) for x in inputs)
        return [paint(variables, x, Mode()).colours for x in images]

    inputs = (colours, guide), (np.where(hidden, other, colours), guide), (colours, other_guide)
    first, second, third = painted(saved.model, *inputs)
    assert (first == second).all() and not np.allclose(first, third)
    first, _, third = painted(saved.model.clone(guided=False), *inputs)
    assert (first == third).all()
