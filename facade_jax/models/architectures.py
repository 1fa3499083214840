"""Every architecture by name, and its description as plain values."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
from flax.traverse_util import flatten_dict, unflatten_dict

from facade_jax.errors import FacadeError, check_choice
from facade_jax.models import baselines
from facade_jax.models.base import BaseModel
from facade_jax.models.completer import PatternCompleter
from facade_jax.models.detail import DetailParser
from facade_jax.models.inpainter import Inpainter
from facade_jax.models.layers import FROZEN, PREPARED, Mode
from facade_jax.models.mae import MaskedAutoencoder
from facade_jax.models.occlusion_parser import OcclusionParser
from facade_jax.models.segmenter import Segmenter

ARCHITECTURES: dict[str, type[BaseModel]] = {
    "detail": DetailParser,
    "rpcnet": OcclusionParser,
    "segmenter": Segmenter,
    "mae": MaskedAutoencoder,
    "completion": PatternCompleter,
    "inpainter": Inpainter,
    "fcn": baselines.FCN,
    "unet": baselines.UNet,
    "pspnet": baselines.PSPNet,
    "deeplabv3plus": baselines.DeepLabV3Plus,
}

Variables = dict[str, Any]


def model_class(architecture: str) -> type[BaseModel]:
    check_choice("the architecture", architecture, ARCHITECTURES)
    return ARCHITECTURES[architecture]


def default_settings(architecture: str) -> dict[str, Any]:
    """The fields of an architecture that a config may set."""
    fields = dataclasses.fields(model_class(architecture))
    given_elsewhere = ("classes", "tile", "repeats_as", "settled", "parent", "name")
    return {field.name: field.default for field in fields if field.name not in given_elsewhere}


def build_model(
    settings: Mapping[str, Any], classes: tuple[str, ...], tile: tuple[int, int]
) -> BaseModel:
    """`settings` names the "architecture" and gives any of its fields. `tile` is the crop."""
    fields = {k: tuple(v) if isinstance(v, list) else v for k, v in settings.items()}
    architecture = str(fields.pop("architecture", ""))
    if unknown := set(fields) - set(default_settings(architecture)):
        names = ", ".join(sorted(unknown))
        raise FacadeError(f"a model of the {architecture} architecture has no setting {names}")
    constructor: Any = ARCHITECTURES[architecture]
    if hasattr(constructor, "tile"):
        fields["tile"] = tile
    return constructor(classes=classes, **fields)


def describe_model(model: BaseModel) -> dict[str, Any]:
    """The settings that build `model` again."""
    name = architecture_of(model)
    return {"architecture": name} | {key: getattr(model, key) for key in default_settings(name)}


def architecture_of(model: BaseModel) -> str:
    return next(name for name, kind in ARCHITECTURES.items() if type(model) is kind)


def initial_variables(model: BaseModel, seed: int) -> Variables:
    # XLA's own generator compiles several times faster than the default one.
    return jax.jit(_initialise, static_argnums=0)(model, jax.random.key(seed, impl="rbg"))


def variable_shapes(model: BaseModel) -> Variables:
    return jax.eval_shape(lambda: _initialise(model, jax.random.key(0)))


def _initialise(model: BaseModel, key: jax.Array) -> Variables:
    return dict(model.init(key, _blank(model), Mode(), mutable=["params", "batch_stats", FROZEN]))


def _blank(model: BaseModel) -> jax.Array:
    # No parameter's shape depends on the image's.
    return jnp.zeros((1, 32, 32, model.input_channels))


@jax.jit(static_argnums=(0, 1))
def prepared_kernels(model: BaseModel, mode: Mode, variables: Variables) -> Variables:
    """Each kernel in the form that inference multiplies by, so that it is made only once."""
    return dict(model.apply(variables, _blank(model), mode, mutable=[PREPARED])[1])


def with_prepared(variables: Variables, kernels: Variables) -> Variables:
    """`variables` with the result of `prepared_kernels`, and without what that replaces."""
    layers = {path[1:-1] for path in flatten_dict(kernels)}
    kept = {path: x for path, x in flatten_dict(variables).items() if path[1:-1] not in layers}
    return unflatten_dict(kept) | kernels
