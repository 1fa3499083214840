"""Models and configs that are small enough to compile in seconds."""

import functools

import jax
import numpy as np

from facade_jax import load_config
from facade_jax.data.synthesis import CLASSES
from facade_jax.inpainting.guides import GUIDES
from facade_jax.models.architectures import build_model, variable_shapes
from facade_jax.models.rpcnet import CHANNELS
from facade_jax.weights.normalisation import Normalisation
from facade_jax.weights.saved_model import SavedModel

TILE = (64, 64)
_VIT = {
    "encoder": "vit_tiny",
    "encoder_depth": 1,
    "decoder_width": 32,
    "decoder_depth": 1,
    "decoder_heads": 2,
}
_CONVOLUTIONAL = {"encoder": "resnet18", "encoder_width": 8, "features": 32}
SETTINGS = {
    "detail": {
        "encoder": "vit_tiny",
        "encoder_depth": 2,
        "context_features": 16,
        "features": 8,
        "rank": 4,
        "frozen_blocks": 1,
    },
    "rpcnet": _CONVOLUTIONAL | {"rates": (2,), "iterations": 1},
    "segmenter": _VIT,
    "mae": _VIT,
    "completion": {"iterations": 1},
    "inpainter": {"features": 4},
    "fcn": _CONVOLUTIONAL | {"encoder": "vgg16"},
    "unet": _CONVOLUTIONAL,
    "pspnet": _CONVOLUTIONAL,
    "deeplabv3plus": _CONVOLUTIONAL | {"rates": (2,)},
}
_CONFIGS = {"rpcnet": "quickstart", "segmenter": "rtfp_ecp"} | {
    name: f"occluded:{name}" for name in ("fcn", "unet", "pspnet", "deeplabv3plus")
}


def random_variables(model, seed=0):
    """Unlike initial ones, these have no zeros and ones for a mistake to hide behind."""
    rng = np.random.default_rng(seed)

    def draw(path, leaf):
        values = rng.standard_normal(leaf.shape, np.float32)
        if path[-1].key == "kernel":
            return values * np.float32(np.prod(leaf.shape[:-1]) ** -0.5)
        return 0.1 * values + path[-1].key.endswith(("scale", "variance"))

    return jax.tree.map_with_path(draw, variable_shapes(model))


@functools.cache
def saved_model(architecture):
    classes = {"mae": (), "completion": CHANNELS, "inpainter": GUIDES}.get(architecture, CLASSES)
    model = build_model({"architecture": architecture, **SETTINGS[architecture]}, classes, TILE)
    return SavedModel(model, random_variables(model), Normalisation(), TILE, (64, 96))


def overrides(architecture):
    return {f"model.{name}": value for name, value in SETTINGS[architecture].items()} | {
        "pretrained": "",
        "precision": "float32",
        "devices": 1,
        "steps": 6,
        "batch_size": 4,
        "log_every": 1,
        "checkpoint_every": 2,
        "data.dataset": "synthetic",
        "data.split_file": "",
        "data.split": "1",
        "data.folds": 256,
        "data.height": 64,
        "data.crop": TILE,
        "data.scale": (0.7, 1.2),
        "optimizer.learning_rate": 1e-3,
    }


def config(architecture, **changes):
    return load_config(_CONFIGS.get(architecture, architecture), overrides(architecture) | changes)


def relative_errors(ours, expected):
    """By path: as a share of the array's largest value, or of 1% of the tree's if that is more."""
    floor = 0.01 * max(np.abs(leaf).max() for leaf in jax.tree.leaves(expected))

    def error(ours, expected):
        assert ours.shape == expected.shape
        return np.abs(ours - expected).max() / max(np.abs(expected).max(), floor)

    errors = jax.tree.leaves_with_path(jax.tree.map(error, ours, expected))
    return {jax.tree_util.keystr(path): np.nan_to_num(x, nan=np.inf) for path, x in errors}


def assert_trees_close(ours, expected, tolerance):
    assert not {path: x for path, x in relative_errors(ours, expected).items() if x > tolerance}
