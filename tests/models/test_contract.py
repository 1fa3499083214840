"""What every architecture promises."""

import jax
import numpy as np
import pytest

from facade_jax import devices
from facade_jax.models.architectures import (
    ARCHITECTURES,
    build_model,
    describe_model,
    prepared_kernels,
    variable_shapes,
    with_prepared,
)
from facade_jax.models.layers import Mode
from facade_jax.weights.saved_model import read_saved_model
from tests.tiny import CLASSES, assert_trees_close, saved_model

pytestmark = pytest.mark.slow(on="3.15")


def images_for(model):
    return np.random.default_rng(0).standard_normal((1, 37, 50, model.input_channels), np.float32)


def run(model, variables):
    with jax.default_matmul_precision("highest"):
        return jax.jit(lambda variables: model.apply(variables, images_for(model), Mode()))(
            variables
        )


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_odd_sizes_give_one_result_in_every_form(architecture, monkeypatch):
    saved = saved_model(architecture)
    kernels = prepared_kernels(saved.model, Mode(), saved.variables)
    fast = run(saved.model, with_prepared(saved.variables, kernels))
    monkeypatch.setattr(devices, "on_cpu", lambda: False)
    plain = run(saved.model, saved.variables)
    assert_trees_close(fast[:2], plain[:2], 1e-4)
    if hasattr(fast, "probabilities"):
        assert fast.probabilities.shape == (1, 37, 50, len(saved.classes))
        np.testing.assert_allclose(fast.probabilities.sum(-1), 1, atol=1e-5)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_saves_and_loads(architecture, tmp_path):
    saved = saved_model(architecture)
    saved.write(tmp_path)
    loaded = read_saved_model(tmp_path)
    assert describe_model(loaded.model) == describe_model(saved.model)
    assert (loaded.classes, loaded.tile, loaded.heights) == (saved.classes, (64, 64), (64, 96))
    assert_trees_close(loaded.variables, saved.variables, 0)


@pytest.mark.parametrize(
    "architecture", ["fcn", "unet", "pspnet", "deeplabv3plus", "completion", "inpainter"]
)
def test_every_parameter_gets_a_gradient(architecture, monkeypatch):
    monkeypatch.setattr(devices, "on_cpu", lambda: False)  # The plain forms compile sooner.
    saved = saved_model(architecture)
    images = images_for(saved.model)

    def loss(params):
        output = saved.model.apply(saved.variables | {"params": params}, images, Mode())
        return output[0].var() if architecture == "inpainter" else output.logits.var()

    gradients = jax.jit(jax.grad(loss))(saved.variables["params"])
    assert all(np.isfinite(x).all() and np.any(x) for x in jax.tree.leaves(gradients))


def millions(settings, part):
    shapes = variable_shapes(build_model(settings, CLASSES, (224, 224)))["params"][part]
    return sum(leaf.size for leaf in jax.tree.leaves(shapes)) / 1e6


@pytest.mark.parametrize(
    ("architecture", "encoder", "published"),
    [
        ("rpcnet", "resnet18", 11.18),
        ("rpcnet", "resnet34", 21.28),
        ("rpcnet", "resnet50", 23.51),
        ("rpcnet", "resnet101", 42.50),
        ("fcn", "vgg16", 14.71),
        ("segmenter", "vit_tiny", 5.52),
        ("segmenter", "vit_small", 21.67),
        ("segmenter", "vit_base", 85.80),
        ("segmenter", "vit_large", 303.30),
    ],
)
def test_encoders_have_their_published_size(architecture, encoder, published):
    size = millions({"architecture": architecture, "encoder": encoder}, "encoder")
    assert size == pytest.approx(published, abs=0.01)


def test_rpcnet_has_one_set_of_weights_at_any_iteration_count():
    settings = {"architecture": "rpcnet", "encoder": "resnet18"}
    once, often = (millions(settings | {"iterations": n}, "completion") for n in (1, 5))
    assert once == often == pytest.approx(1.6, abs=0.05)


def test_more_iterations_continue_from_the_same_first(model_folder):
    once, twice = (read_saved_model(model_folder, iterations=n) for n in (1, 2))
    first, both = (run(saved.model, saved.variables).pattern_logits for saved in (once, twice))
    np.testing.assert_allclose(both[0], first[0], atol=1e-4)
    assert np.abs(both[1] - both[0]).max() > 1e-3


def test_the_completion_ends_its_loop_for_each_image_that_has_settled(monkeypatch):
    monkeypatch.setattr(devices, "on_cpu", lambda: False)
    saved = saved_model("completion")
    images = np.random.default_rng(0).random((2, 32, 32, 3), np.float32) / 3
    images[0, ..., 2] = 0
    every, settling = (
        jax.jit(saved.model.clone(iterations=2, settled=x).apply, static_argnums=2) for x in (0, 1)
    )
    (first, _), (later, second) = every(saved.variables, images, Mode()).pattern_logits
    logits = settling(saved.variables, images, Mode()).logits
    np.testing.assert_allclose(logits, [first, second], atol=1e-4)
    assert np.abs(later - first).max() > 1e-3


def test_masked_patches_never_reach_the_mae():
    saved = saved_model("mae")
    images = np.random.default_rng(0).standard_normal((1, 64, 64, 3), np.float32)
    noise = np.random.default_rng(1).random((1, 16))
    apply = jax.jit(lambda images: saved.model.apply(saved.variables, images, Mode(), noise))
    result = apply(images)
    hidden = np.asarray(result.masked).reshape(4, 4).repeat(16, 0).repeat(16, 1)[..., None]
    assert result.masked.sum() == 12
    np.testing.assert_array_equal(apply(np.where(hidden, 9, images)).predicted, result.predicted)
    assert not np.allclose(apply(np.where(hidden, images, 9)).predicted, result.predicted)
