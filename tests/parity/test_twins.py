"""The whole models against their PyTorch twins, on the same weights."""

import jax
import numpy as np
import pytest

from facade_jax.data.loader import Batch
from facade_jax.inference.parser import Parser
from facade_jax.models.architectures import build_model
from facade_jax.models.layers import Mode
from facade_jax.training.tasks.parsing import parsing_objective
from facade_jax.weights.normalisation import Normalisation
from facade_jax.weights.saved_model import SavedModel
from tests.tiny import CLASSES, random_variables, relative_errors

torch = pytest.importorskip("torch")

from benchmarks.peers.twins.weights import make_twin, torch_tensors  # noqa: E402

pytestmark = pytest.mark.slow(on="3.14")

SEGMENTER = {"architecture": "segmenter", "encoder": "vit_tiny", "encoder_depth": 2}


def to_torch(images):
    return torch.tensor(np.asarray(images)).permute(0, 3, 1, 2)


@pytest.mark.parametrize(
    "settings", [{"architecture": "rpcnet", "fusion": "paper"}, SEGMENTER], ids=["rpcnet", "vit"]
)
def test_inference(settings):
    # Tall enough for every tap of the widest atrous kernel to land inside.
    window = (320, 128)
    model = build_model(settings, CLASSES, window)
    saved = SavedModel(model, random_variables(model), Normalisation(), window, (320, 320))
    photos = np.random.default_rng(0).integers(0, 256, (1, *window, 3), np.uint8)
    ours = Parser(saved, precision="float32").run_tiles(photos)
    with torch.inference_mode():
        theirs = make_twin(model, saved.variables).eval().predict(to_torch(Normalisation()(photos)))
    theirs = theirs.permute(0, 2, 3, 1).numpy()
    wrong = np.abs(ours[..., : theirs.shape[-1]] - theirs).max(-1) > 1e-4
    # Fusion is a hard choice, which rounding may tip at a pixel or two.
    assert wrong.sum() <= 2
    assert theirs.std(axis=(0, 1, 2)).max() > 0.01


@pytest.mark.parametrize(
    "settings",
    [{"architecture": "rpcnet", "encoder": "resnet18", "iterations": 2}, SEGMENTER],
    ids=["rpcnet", "vit"],
)
def test_loss_and_gradients(settings):
    model, rng = build_model(settings, CLASSES, (64, 32)), np.random.default_rng(0)
    variables = random_variables(model)
    twin = make_twin(model, variables).train()

    @jax.jit
    @jax.value_and_grad
    def loss(params, images, batch):
        given = variables | {"params": params}
        return sum(parsing_objective(model, given, images, batch, Mode(train=True))[0].values())

    def worst_error():
        images = rng.standard_normal((2, 64, 32, 3), np.float32)
        masks = [rng.choice(np.uint8([*range(count), 255]), (2, 64, 32)) for count in (8, 2)]
        shares = [np.full(2, (mask != 255).mean(), np.float32) for mask in masks]
        with jax.default_matmul_precision("highest"):
            ours, gradients = loss(variables["params"], images, Batch(None, *masks, None, *shares))
        twin.zero_grad()
        theirs = twin.loss(to_torch(images), *(torch.tensor(mask).long() for mask in masks))
        theirs.backward()
        assert float(ours) == pytest.approx(theirs.item(), rel=1e-5)
        errors = relative_errors(
            {name: x.numpy() for name, x in torch_tensors(twin, {"params": gradients}).items()},
            {name: parameter.grad.numpy() for name, parameter in twin.named_parameters()},
        )
        return max(errors.values())

    # On many batches a ReLU's input rounds to the other side of zero, which changes the gradients
    # by far more than rounding. A wrong gradient would disagree on every batch.
    assert any(worst_error() < 1e-3 for _ in range(30))
