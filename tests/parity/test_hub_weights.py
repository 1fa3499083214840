"""Our encoders against transformers', on the same published weights, in float32."""

import jax
import numpy as np
import pytest
from safetensors.numpy import save_file

from facade_jax.data.synthesis import render_facade
from facade_jax.models.architectures import build_model
from facade_jax.models.layers import Mode
from facade_jax.models.resnet import ResNet
from facade_jax.models.vgg import VGG16
from facade_jax.training.tasks.pretraining import masked_error
from facade_jax.weights.hub import weights_folder
from facade_jax.weights.normalisation import Normalisation
from facade_jax.weights.pretrained import load_pretrained
from tests.tiny import CLASSES

pytestmark = pytest.mark.slow(on="3.14")

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

REGISTERS = "facebook/dinov2-with-registers-small"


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


def test_vgg16(tmp_path):
    """torchvision's layers, narrowed and with random weights: the published file is 550 MB."""
    torch.manual_seed(0)
    layers, inputs = [], 3
    for count, outputs in ((2, 4), (2, 8), (3, 16), (3, 32), (3, 32)):
        for _ in range(count):
            layers += [torch.nn.Conv2d(inputs, outputs, 3, padding=1), torch.nn.ReLU()]
            torch.nn.init.kaiming_normal_(layers[-2].weight)
            inputs = outputs
        layers.append(torch.nn.MaxPool2d(2))
    theirs = torch.nn.Sequential(*layers[:-1])
    tensors = {f"features.{name}": x.numpy() for name, x in theirs.state_dict().items()}
    save_file(tensors, tmp_path / "model.safetensors")
    settings = {"architecture": "fcn", "encoder": "vgg16", "encoder_width": 4}
    _, variables, images, pixels = ours_from(str(tmp_path), (64, 48), **settings)
    apply = jax.jit(VGG16(4, dilated=False).apply, static_argnums=2)
    ours = apply(encoder_only(variables), images, Mode()).deep
    assert_matches(ours, theirs(pixels).permute(0, 2, 3, 1))


@pytest.mark.parametrize(("dilated", "step"), [(False, 1), (True, 4)])
def test_resnet50(dilated, step):
    """At output stride 8, every fourth feature is the classifier's own."""
    source = "microsoft/resnet-50"
    _, variables, images, pixels = ours_from(
        source, (128, 160), architecture="rpcnet", iterations=0
    )
    encoder = ResNet("resnet50", dilated=dilated)
    ours = jax.jit(encoder.apply, static_argnums=2)(encoder_only(variables), images, Mode())
    fine, deep = ours.fine, ours.deep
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
    theirs = transformers.AutoModel.from_pretrained(weights_folder(source))
    assert_encodes(model, variables, images, theirs(pixels, **options).last_hidden_state.numpy())


def assert_encodes(model, variables, images, expected):
    def encode(variables, images):
        return model.make_encoder().apply(variables, images, Mode())

    ours = jax.jit(encode)(encoder_only(variables), images)
    # Relative to the largest feature: transformers' own float32 is up to 6e-4 from its float64.
    assert np.abs(ours - expected).max() < 1e-4 * np.abs(expected).max()
    assert np.abs(ours - expected).mean() < 1e-5


@pytest.mark.parametrize("window", [(140, 196), (518, 518)], ids=["on loading", "on each call"])
@pytest.mark.parametrize("source", [REGISTERS, "timm/vit_small_patch14_reg4_dinov2.lvd142m"])
def test_vit_with_registers(source, window):
    """timm's are the same weights in another layout. Positions are resized at either time."""
    model, variables, *_ = ours_from(
        source, window, architecture="segmenter", encoder="dinov2_small", patch=14
    )
    images = Normalisation()(render_facade(0, (140, 196)).photo[None])
    theirs = transformers.AutoModel.from_pretrained(weights_folder(REGISTERS))
    expected = theirs(torch.tensor(images).permute(0, 3, 1, 2)).last_hidden_state.numpy()
    assert_encodes(model, variables, images, np.delete(expected, [1, 2, 3, 4], axis=1))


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
