"""The models that are timed, on random weights, and their PyTorch peers."""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np
import torch
from timing import Run
from torch.nn.utils.fusion import fuse_conv_bn_eval
from twins.rpcnet import ConvNorm
from twins.weights import make_twin

from facade_jax import devices
from facade_jax.data.datasets import dataset_classes
from facade_jax.inference.parser import Parser
from facade_jax.models.architectures import build_model, initial_variables
from facade_jax.weights.normalisation import Normalisation
from facade_jax.weights.saved_model import SavedModel

MODELS: dict[str, tuple[dict[str, Any], int]] = {
    "rpcnet_r50_512": ({"architecture": "rpcnet", "fusion": "paper"}, 512),
    "segmenter_b16_448": ({"architecture": "segmenter"}, 448),
}
PEERS = {"torch_f32": False, "torch_bf16": True}
"""Whether each uses bfloat16, with channels last."""


def set_up() -> torch.device:
    """Returns PyTorch's name for the device that JAX runs on."""
    # PyTorch needs a share of the GPU's memory.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    devices.set_up()
    device = torch.device("cuda" if jax.default_backend() == "gpu" else "cpu")
    if device.type == "cuda" and not torch.cuda.is_available():
        sys.exit("JAX has a GPU but PyTorch has none; install a CUDA build of PyTorch")
    torch.backends.cudnn.benchmark = True
    ours = devices.describe(devices.compute_dtype())
    print(
        f"jax {jax.__version__} on {ours}; torch {torch.__version__} on {device}", file=sys.stderr
    )
    return device


def random_model(case: str) -> SavedModel:
    settings, side = MODELS[case]
    model = build_model(settings, dataset_classes("ecp"), (side, side))
    return SavedModel(
        model, initial_variables(model, 0), Normalisation(), (side, side), (side, side)
    )


def random_photos(saved: SavedModel, count: int) -> np.ndarray:
    return np.random.default_rng(0).integers(0, 256, (count, *saved.window, 3), np.uint8)


def peer_inputs(photos: np.ndarray, half: bool, device: torch.device) -> torch.Tensor:
    images = torch.tensor(Normalisation()(photos)).permute(0, 3, 1, 2).to(device)
    return images.contiguous(memory_format=_layout(half))


def peer_model(saved: SavedModel, half: bool, device: torch.device) -> Any:
    return make_twin(saved.model, saved.variables).to(device, memory_format=_layout(half))


def finished(run: Callable[[], Any], device: torch.device) -> Run:
    def run_and_wait() -> None:
        run()
        if device.type == "cuda":
            torch.cuda.synchronize()

    return run_and_wait


def our_inference(saved: SavedModel) -> Run:
    parser, photos = Parser(saved), jax.device_put(random_photos(saved, 1))
    return lambda: parser.run_windows(photos).block_until_ready()


def peer_inference(saved: SavedModel, half: bool, device: torch.device) -> Run:
    """As it would be deployed: normalisation folded, as ours is, and weights converted once."""
    twin, dtype = peer_model(saved, half, device).eval(), torch.bfloat16 if half else torch.float32
    for layer in [module for module in twin.modules() if isinstance(module, ConvNorm)]:
        layer.conv, layer.norm = fuse_conv_bn_eval(layer.conv, layer.norm), torch.nn.Identity()
    twin.to(dtype, memory_format=_layout(half))
    images = peer_inputs(random_photos(saved, 1), half, device).to(dtype)
    return finished(partial(torch.inference_mode()(twin.predict), images), device)


def _layout(half: bool) -> torch.memory_format:
    return torch.channels_last if half else torch.contiguous_format
