"""Building the twin of one of our models, with its weights."""

from typing import Any

import numpy as np
import torch
from flax.traverse_util import flatten_dict
from torch import nn

from facade_jax.models import vit
from facade_jax.models.segmenter import Segmenter

from . import rpcnet, segmenter

_NAMES = {"kernel": "weight", "scale": "weight", "mean": "running_mean", "variance": "running_var"}


def make_twin(model: Any, variables: dict[str, Any]) -> nn.Module:
    twin: nn.Module
    if isinstance(model, Segmenter):
        width, depth, heads, _ = vit.VARIANTS[model.encoder]
        shape = width, model.encoder_depth or depth, heads
        twin = segmenter.Segmenter(len(model.classes), shape, model.patch, model.tile)
    else:
        twin = rpcnet.OcclusionParser(model.classes, model.encoder, model.iterations)
    twin.load_state_dict(torch_tensors(twin, variables))
    return twin


def torch_tensors(twin: nn.Module, variables: dict[str, Any]) -> dict[str, torch.Tensor]:
    """Our variables, or their gradients, under the twin's names and in its layouts."""
    tensors = {}
    for (_, *path, name), value in flatten_dict(variables).items():
        tensor = torch.tensor(np.asarray(value))
        if isinstance(twin.get_submodule(".".join(path)), rpcnet.ConvNorm):
            path.append("conv" if name == "kernel" else "norm")
        layer = twin.get_submodule(".".join(path))
        if name == "kernel" and isinstance(layer, nn.Conv2d):
            tensor = tensor.reshape(*layer.kernel_size, layer.in_channels, -1).permute(3, 2, 0, 1)
        elif name == "kernel":
            tensor = tensor.T
        tensors[".".join([*path, _NAMES.get(name, name)])] = tensor
    return tensors
