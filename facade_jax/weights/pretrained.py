"""Starting a model from pretrained weights."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from facade_jax.errors import FacadeError
from facade_jax.files import read_json
from facade_jax.models.architectures import Variables, variable_shapes
from facade_jax.models.base import BaseModel
from facade_jax.models.detail import DetailParser
from facade_jax.models.mae import MaskedAutoencoder
from facade_jax.models.vit import VARIANTS, OnViT
from facade_jax.weights.hub import weights_folder
from facade_jax.weights.normalisation import Normalisation
from facade_jax.weights.resnet import convert_resnet
from facade_jax.weights.saved_model import (
    BUNDLED,
    COMPLETION_FOLDER,
    WEIGHTS_FILE,
    find_saved_model,
    model_folder,
    read_saved_model,
)
from facade_jax.weights.tensors import Tensors, check_shapes, read_tensors
from facade_jax.weights.vgg import convert_vgg
from facade_jax.weights.vit import REGISTERS, convert_vit, fit_to_shape

DEFAULT_SOURCES = {
    "resnet18": "timm/resnet18.tv_in1k",
    "resnet34": "timm/resnet34.tv_in1k",
    "resnet50": "timm/resnet50.tv_in1k",
    "resnet101": "timm/resnet101.tv_in1k",
    "vgg16": "timm/vgg16.tv_in1k",
    "vit_tiny": "timm/vit_tiny_patch16_224.augreg_in21k_ft_in1k",
    "vit_small": "timm/vit_small_patch16_224.augreg_in21k_ft_in1k",
    "vit_base": "google/vit-base-patch16-224",
    "vit_large": "timm/vit_large_patch16_224.augreg_in21k_ft_in1k",
    "dinov2_small": "facebook/dinov2-small",
    "dinov2_base": "facebook/dinov2-base",
    "dinov2_large": "facebook/dinov2-large",
}


@dataclasses.dataclass(frozen=True)
class Pretrained:
    model: BaseModel
    """The model as these weights need it: they may bring a LayerNorm epsilon, and registers."""
    tensors: Tensors
    normalisation: Normalisation
    seen_photos: frozenset[str] = frozenset()
    """The facades that the weights have learnt from, as DATASET/STEM."""

    def fill(self, variables: Variables) -> Variables:
        """`variables` with the pretrained ones in place of their own."""
        return unflatten_dict(flatten_dict(variables, sep="/") | self.tensors, sep="/")


def load_pretrained(model: BaseModel, source: str = "default") -> Pretrained:
    """The encoder of `source`, fitted to the model. An MAE takes an MAE's decoder too.

    `source` is "default", a hub repository, a folder of its files, a saved model, or "facade",
    the bundled one. A detail model takes the decoder of another too.
    """
    source = DEFAULT_SOURCES[model.encoder] if source == "default" else source
    folder = model_folder(source) if source == BUNDLED else weights_folder(source)
    if find_saved_model(folder):
        saved = read_saved_model(folder)
        tensors, normalisation = flatten_dict(saved.variables, sep="/"), saved.normalisation
        tensors = _for_classes(tensors, saved.classes, model.classes) if saved.classes else tensors
        epsilon = getattr(saved.model, "epsilon", None)
        seen = saved.seen_photos
    else:
        convolutional = convert_vgg if model.encoder == "vgg16" else convert_resnet
        convert = convert_vit if isinstance(model, OnViT) else convolutional
        tensors = convert(read_tensors(folder / WEIGHTS_FILE))
        normalisation = _published_normalisation(folder)
        stated = _stated(folder / "config.json")
        _check_stated(stated, model, source)
        epsilon = stated.get("layer_norm_eps")
        seen = frozenset()
    if isinstance(model, OnViT):
        registers = len(tensors.get(REGISTERS, ())) or model.registers
        model = model.clone(epsilon=epsilon or model.epsilon, registers=registers)
    return Pretrained(model, _fitted(tensors, model, source), normalisation, seen)


def load_completion(source: Path | str) -> Pretrained:
    """The completion network of a saved model. "default" is the shipped one."""
    saved = read_saved_model(COMPLETION_FOLDER if source == "default" else source)
    tensors = flatten_dict(saved.variables, sep="/")
    tensors = {name: x for name, x in tensors.items() if name.startswith("params/completion/")}
    if not tensors:
        raise FacadeError(f"{source}: this model has no completion network")
    return Pretrained(saved.model, tensors, saved.normalisation, saved.seen_photos)


def _fitted(tensors: Tensors, model: BaseModel, source: str) -> Tensors:
    """Matched by path, so that a kernel may be frozen on one side and not on the other."""
    given = {_path(name): tensor for name, tensor in tensors.items()}
    both_mae = isinstance(model, MaskedAutoencoder) and "decoder/mask_token" in given
    both_detail = isinstance(model, DetailParser) and "decoder/within/kernel" in given
    shared = ("encoder/", "decoder/") if both_mae or both_detail else ("encoder/",)
    shapes = flatten_dict(variable_shapes(model), sep="/")
    expected = {name: shape for name, shape in shapes.items() if _path(name).startswith(shared)}
    if not any(path.endswith("/down") for path in given):  # Low-rank updates then start from zero.
        expected = {name: x for name, x in expected.items() if not name.endswith(("/down", "/up"))}

    # ResNet-34's weights hold all of ResNet-18's shapes, and DINOv2's hold all of a ViT's.
    used = set(map(_path, expected))
    unused = [path for path in given if path.startswith(shared) and path not in used]
    if getattr(model, "encoder_depth", 0):
        unused = [path for path in unused if not re.search(r"/block(?!1/)\d+/", path)]
    if unused:
        raise FacadeError(f"{source}: is not a {model.encoder}, since it also has {min(unused)}")

    fitted = {
        name: fit_to_shape(name, given[_path(name)], wanted.shape, antialias=REGISTERS in tensors)
        for name, wanted in expected.items()
        if _path(name) in given
    }
    check_shapes(fitted, expected, source)
    return fitted


def _check_stated(stated: dict[str, Any], model: BaseModel, source: str) -> None:
    """What transformers' config may change with no sign in the tensors."""
    ours: dict[str, Any] = {"hidden_act": "relu", "downsample_in_bottleneck": False}
    if isinstance(model, OnViT):
        ours = {"hidden_act": "gelu", "num_attention_heads": VARIANTS[model.encoder].heads}
    for key, value in ours.items():
        if stated.get(key, value) != value:
            raise FacadeError(
                f"{source}: is not a {model.encoder}, since its {key} is {stated[key]}, not {value}"
            )


def _path(name: str) -> str:
    """A tensor's name without its collection."""
    return name.partition("/")[2]


def _for_classes(tensors: Tensors, old: Sequence[str], new: Sequence[str]) -> Tensors:
    """A class that keeps its name keeps its classifier. Any other starts as the average one."""
    same = np.array([[a.casefold() == b.casefold() for b in new] for a in old], np.float32)
    mixing = np.where(same.any(axis=0), same, np.float32(1 / len(old)))
    return {
        name: x @ mixing if name.startswith("params/decoder/classifier/") else x
        for name, x in tensors.items()
    }


def _published_normalisation(folder: Path) -> Normalisation:
    """As transformers or timm states it. Bare weights are taken to use ImageNet's."""
    if "image_mean" in (stated := _stated(folder / "preprocessor_config.json")):
        return Normalisation(tuple(stated["image_mean"]), tuple(stated["image_std"]))
    if "mean" in (stated := _stated(folder / "config.json").get("pretrained_cfg", {})):
        return Normalisation(tuple(stated["mean"]), tuple(stated["std"]))
    return Normalisation()


def _stated(path: Path) -> dict[str, Any]:
    return read_json(path) if path.exists() else {}
