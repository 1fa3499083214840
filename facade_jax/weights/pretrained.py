"""Starting a model from pretrained weights."""

import dataclasses
import re
from pathlib import Path
from typing import Any

import flax.linen as nn
from flax.traverse_util import flatten_dict, unflatten_dict

from facade_jax.errors import FacadeError
from facade_jax.files import read_json
from facade_jax.models.architectures import Variables, variable_shapes
from facade_jax.models.mae import MaskedAutoencoder
from facade_jax.models.vit import OnViT
from facade_jax.weights.hub import weights_folder
from facade_jax.weights.normalisation import Normalisation
from facade_jax.weights.resnet import convert_resnet
from facade_jax.weights.saved_model import WEIGHTS_FILE, find_saved_model, read_saved_model
from facade_jax.weights.tensors import Tensors, check_shapes, read_tensors
from facade_jax.weights.vit import convert_vit, fit_to_shape

DEFAULT_SOURCES = {
    "resnet18": "timm/resnet18.tv_in1k",
    "resnet34": "timm/resnet34.tv_in1k",
    "resnet50": "timm/resnet50.tv_in1k",
    "resnet101": "timm/resnet101.tv_in1k",
    "vit_tiny": "timm/vit_tiny_patch16_224.augreg_in21k_ft_in1k",
    "vit_small": "timm/vit_small_patch16_224.augreg_in21k_ft_in1k",
    "vit_base": "google/vit-base-patch16-224",
    "vit_large": "google/vit-large-patch16-224",
    "dinov2_small": "facebook/dinov2-small",
    "dinov2_base": "facebook/dinov2-base",
    "dinov2_large": "facebook/dinov2-large",
}


@dataclasses.dataclass(frozen=True)
class Pretrained:
    model: nn.Module
    """The model as these weights need it: they may bring their own LayerNorm epsilon."""
    tensors: Tensors
    normalisation: Normalisation

    def fill(self, variables: Variables) -> Variables:
        """`variables` with the pretrained ones in place of their own."""
        return unflatten_dict(flatten_dict(variables, sep="/") | self.tensors, sep="/")


def load_pretrained(model: nn.Module, source: str = "default") -> Pretrained:
    """The encoder of `source`, fitted to the model. An MAE takes an MAE's decoder too.

    `source` is "default", a hub repository, a folder of its files, or a saved model.
    """
    source = DEFAULT_SOURCES[model.encoder] if source == "default" else source
    folder = weights_folder(source)
    if find_saved_model(folder):
        saved = read_saved_model(folder)
        tensors, normalisation = flatten_dict(saved.variables, sep="/"), saved.normalisation
        epsilon = getattr(saved.model, "epsilon", None)
    else:
        convert = convert_vit if isinstance(model, OnViT) else convert_resnet
        tensors = convert(read_tensors(folder / WEIGHTS_FILE))
        normalisation = _published_normalisation(folder)
        epsilon = _stated(folder / "config.json").get("layer_norm_eps")
    if epsilon and isinstance(model, OnViT):
        model = model.clone(epsilon=epsilon)
    return Pretrained(model, _fitted(tensors, model, source), normalisation)


def _fitted(tensors: Tensors, model: nn.Module, source: str) -> Tensors:
    both_mae = isinstance(model, MaskedAutoencoder) and "params/decoder/mask_token" in tensors
    shared = re.compile(r"\w+/(encoder|decoder)/" if both_mae else r"\w+/encoder/")
    shapes = flatten_dict(variable_shapes(model), sep="/")
    expected = {name: shape for name, shape in shapes.items() if shared.match(name)}
    fitted = {
        name: fit_to_shape(name, tensors[name], wanted.shape)
        for name, wanted in expected.items()
        if name in tensors
    }
    check_shapes(fitted, expected, source)

    # ResNet-34's weights hold all of ResNet-18's shapes, and DINOv2's hold all of a ViT's.
    unused = [name for name in tensors if shared.match(name) and name not in expected]
    if getattr(model, "encoder_depth", 0):
        unused = [name for name in unused if "/block1/" in name]
    if unused:
        raise FacadeError(f"{source}: is not a {model.encoder}, since it also has {min(unused)}")
    return fitted


def _published_normalisation(folder: Path) -> Normalisation:
    """As transformers or timm states it. Bare weights are taken to use ImageNet's."""
    if "image_mean" in (stated := _stated(folder / "preprocessor_config.json")):
        return Normalisation(tuple(stated["image_mean"]), tuple(stated["image_std"]))
    if "mean" in (stated := _stated(folder / "config.json").get("pretrained_cfg", {})):
        return Normalisation(tuple(stated["mean"]), tuple(stated["std"]))
    return Normalisation()


def _stated(path: Path) -> dict[str, Any]:
    return read_json(path) if path.exists() else {}
