import jax
import numpy as np
import optax
import pytest

from facade_jax.training.losses import allowed_classes, cross_entropy, dice_loss
from facade_jax.training.optimizer import make_optimizer, make_schedule
from facade_jax.vocabulary import IGNORE
from tests.tiny import config

CLASSES, UNIONS = ("wall", "window", "roof"), [("wall", "roof")]
EITHER = 3


def loss_at(probabilities, label):
    allowed = allowed_classes(np.full((1, 1, 1), label, np.uint8), CLASSES, UNIONS)
    return cross_entropy(np.log(np.float32(probabilities)).reshape(1, 1, 1, 3), allowed, [1])


@pytest.mark.parametrize(("label", "likelihood"), [(1, 0.3), (EITHER, 0.7), (IGNORE, 1)])
def test_a_label_costs_the_probability_that_it_rules_out(label, likelihood):
    assert loss_at([0.5, 0.3, 0.2], label) == pytest.approx(-np.log(likelihood), abs=1e-6)


def overlap(labels, predicted):
    logits = 30 * np.eye(3, dtype=np.float32)[predicted]
    return dice_loss(logits, allowed_classes(labels, CLASSES, UNIONS), labels < len(CLASSES))


def test_overlap_weighs_a_small_class_as_a_large_one():
    labels = np.zeros((1, 20, 20), np.uint8)
    labels[:, :6, :6] = 1
    assert overlap(labels, labels) == pytest.approx(0, abs=1e-5)
    assert overlap(labels, np.zeros_like(labels)) == pytest.approx(1 / 3, abs=0.02)


def test_overlap_accepts_any_class_of_a_union_and_no_other():
    labels = np.full((1, 4, 4), EITHER, np.uint8)
    wall, window, roof = (float(overlap(labels, np.full_like(labels, i))) for i in range(3))
    assert (wall, roof, window) == pytest.approx((0, 0, 1 / 3), abs=1e-3)


def test_adamw_is_optaxs():
    settings = config("segmenter").optimizer
    theirs = optax.adamw(make_schedule(settings, 9), weight_decay=settings.weight_decay)
    results = []
    for optimizer in (make_optimizer(settings, 9), theirs):
        params = {"layer": {"kernel": np.linspace(-1, 1, 6, dtype=np.float32)}}
        state = optimizer.init(params)
        for step in range(4):
            gradients = jax.tree.map(lambda x, step=step: np.sin(x + step), params)
            updates, state = optimizer.update(gradients, state, params)
            params = optax.apply_updates(params, updates)
        results.append(params["layer"]["kernel"])
    np.testing.assert_allclose(*results, atol=1e-6)
