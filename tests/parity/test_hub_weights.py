"""Our encoders against transformers', on the same published weights, in float32."""

import jax
import numpy as np
import pytest

from facade_jax.data.synthesis import render_facade
from facade_jax.models.architectures import build_model
from facade_jax.models.layers import Mode
from facade_jax.models.resnet import ResNet
from facade_jax.training.objectives import masked_error
from facade_jax.weights.hub import weights_folder
from facade_jax.weights.pretrained import load_pretrained
from tests.tiny import CLASSES

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


@pytest.fixture(autouse=True)
def exact_and_without_gradients():
    with torch.inference_mode(), jax.default_matmul_precision("highest"):
        yield


def ours_from(source, size, **settings):
    """The model, its pretrained variables, and a normalised image in both libraries' layouts."""
    pretrained = load_pretrained(build_model(settings, CLASSES, size), source)
    images = pretrained.normalisation(render_facade(0, size).photo[None])
    return pretrained.model, pretrained.fill({}), images, torch.tensor(images).permute(0, 3, 1, 2)


def encoder_only(variables):
    return {collection: tree["encoder"] for collection, tree in variables.items()}


def assert_matches(ours, theirs):
    np.testing.assert_allclose(ours, theirs.numpy(), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(("dilated", "step"), [(False, 1), (True, 4)])
def test_resnet50(dilated, step):
    """At output stride 8, every fourth feature is the classifier's own."""
    source = "microsoft/resnet-50"
    _, variables, images, pixels = ours_from(
        source, (128, 160), architecture="rpcnet", iterations=0
    )
    encoder = ResNet("resnet50", dilated=dilated)
    fine, deep = jax.jit(encoder.apply, static_argnums=2)(encoder_only(variables), images, Mode())
    theirs = transformers.ResNetModel.from_pretrained(weights_folder(source))
    stages = theirs(pixels, output_hidden_states=True).hidden_states
    assert_matches(fine, stages[1].permute(0, 2, 3, 1))
    assert_matches(deep[:, ::step, ::step], stages[4].permute(0, 2, 3, 1))


@pytest.mark.parametrize(
    ("source", "encoder", "patch", "size", "options"),
    [
        ("google/vit-base-patch16-224", "vit_base", 16, (224, 224), {}),
        (
            "google/vit-base-patch16-224",
            "vit_base",
            16,
            (96, 256),
            {"interpolate_pos_encoding": True},
        ),
        ("facebook/dinov2-small", "dinov2_small", 14, (140, 196), {}),
    ],
)
def test_vit(source, encoder, patch, size, options):
    model, variables, images, pixels = ours_from(
        source, size, architecture="segmenter", encoder=encoder, patch=patch
    )

    def encode(variables, images):
        return model.make_encoder().apply(variables, images, Mode())

    theirs = transformers.AutoModel.from_pretrained(weights_folder(source))
    ours = jax.jit(encode)(encoder_only(variables), images)
    expected = theirs(pixels, **options).last_hidden_state.numpy()
    # Relative to the largest feature: transformers' own float32 is up to 6e-4 from its float64.
    assert np.abs(ours - expected).max() < 1e-4 * np.abs(expected).max()
    assert np.abs(ours - expected).mean() < 1e-5


@pytest.mark.parametrize("normalise", [False, True])
def test_mae(normalise):
    source = "facebook/vit-mae-base"
    model, variables, images, pixels = ours_from(
        source, (224, 224), architecture="mae", normalise_patches=normalise
    )
    noise = np.random.default_rng(0).random((1, 196), np.float32)
    ours = jax.jit(model.apply, static_argnums=2)(variables, images, Mode(), noise)
    theirs = transformers.ViTMAEForPreTraining.from_pretrained(
        weights_folder(source), norm_pix_loss=normalise
    )(pixels, noise=torch.tensor(noise))
    np.testing.assert_array_equal(ours.masked, theirs.mask.numpy())
    assert_matches(ours.predicted, theirs.logits)
    assert_matches(masked_error(ours), theirs.loss)
