"""Models with random weights, which take the time of trained ones and need no download."""

from typing import Any

import jax
import numpy as np

from facade_jax.data.loader import Batch
from facade_jax.data.synthesis import CLASSES, render_facade
from facade_jax.models.architectures import build_model, variable_shapes
from facade_jax.weights.normalisation import Normalisation
from facade_jax.weights.saved_model import SavedModel

SMALL: dict[str, dict[str, Any]] = {
    "rpcnet_r18": {"architecture": "rpcnet", "encoder": "resnet18", "features": 128},
    "segmenter_s16": {"architecture": "segmenter", "encoder": "vit_small"},
}
TINY = {
    "architecture": "segmenter",
    "encoder": "vit_tiny",
    "encoder_depth": 1,
    "decoder_width": 32,
    "decoder_depth": 1,
    "decoder_heads": 2,
}
"""So quick that what shows is the time around the network."""


def random_model(
    settings: dict[str, Any], side: int, heights: tuple[int, int] | None = None
) -> SavedModel:
    """Drawn by NumPy, so it is the same on any device. Its output depends on its input."""
    classes = () if settings["architecture"] == "mae" else CLASSES
    model, rng = build_model(settings, classes, (side, side)), np.random.default_rng(0)

    def draw(path: Any, leaf: Any) -> np.ndarray:
        values, name = rng.standard_normal(leaf.shape, np.float32), path[-1].key
        if name == "kernel":
            return values * np.float32(np.prod(leaf.shape[:-1]) ** -0.5)
        if name == "class_tokens":  # Small ones end up alike, and rounding then picks the class.
            return values
        return 0.02 * values + name.endswith(("scale", "variance"))

    variables = jax.tree.map_with_path(draw, variable_shapes(model))
    return SavedModel(model, variables, Normalisation(), (side, side), heights or (side, side))


def rendered_batch(count: int, side: int) -> Batch:
    examples = [render_facade(seed, (side, side)) for seed in range(count)]
    photos, labels, occlusion = map(np.stack, zip(*examples, strict=True))
    shares = np.ones(count, np.float32)
    return Batch(photos, labels, occlusion, np.arange(count, dtype=np.uint32), shares, shares)
