"""What each task minimises: pure functions from a model and a batch to named losses."""

from collections.abc import Callable
from typing import Any, cast

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from facade_jax import ops
from facade_jax.data.example import IGNORE
from facade_jax.data.loader import Batch
from facade_jax.models.architectures import Variables
from facade_jax.models.fusion import pattern_channels
from facade_jax.models.layers import Mode
from facade_jax.models.mae import Reconstruction
from facade_jax.models.vit import patch_grid

Losses = dict[str, Array]
Objective = Callable[[nn.Module, Variables, Array, Batch, Mode], tuple[Losses, Variables]]
"""(model, variables, normalised images, batch, mode) -> (losses to add up, updated statistics)"""


def parsing_objective(
    model: nn.Module, variables: Variables, images: Array, batch: Batch, mode: Mode
) -> tuple[Losses, Variables]:
    """Cross-entropy on the segmentation, the occlusion mask and the pattern (RPCNet's Equation 1).

    A model without the last two is trained on the first alone.
    """
    parsing: Any
    parsing, statistics = model.apply(variables, images, mode, mutable=["batch_stats"])
    losses = {"segmentation": cross_entropy(parsing.logits, batch.labels, batch.labelled_share)}
    if parsing.occlusion_logits is not None:
        logits = parsing.occlusion_logits
        losses["occlusion"] = cross_entropy(logits, batch.occlusion, batch.occlusion_share)
    if parsing.pattern_logits is not None:
        channels = np.full(256, IGNORE, np.uint8)
        channels[: len(model.classes)] = pattern_channels(model.classes)
        pattern = jnp.asarray(channels)[batch.labels]
        losses["pattern"] = cross_entropy(parsing.pattern_logits, pattern, batch.labelled_share)
    return losses, dict(statistics)


def reconstruction_objective(
    model: nn.Module, variables: Variables, images: Array, batch: Batch, mode: Mode
) -> tuple[Losses, Variables]:
    """MAE's mean squared error on the masked patches."""
    reconstruction = reconstruct(model, variables, images, batch.seeds, mode)
    return {"reconstruction": masked_error(reconstruction)}, {}


def reconstruct(
    model: nn.Module, variables: Variables, images: Array, seeds: Any, mode: Mode
) -> Reconstruction:
    """Each image's mask follows from its own seed, whichever device it is dealt to."""
    rows, columns = patch_grid((images.shape[1], images.shape[2]), model.patch)
    noise = jax.vmap(lambda seed: jax.random.uniform(jax.random.key(seed), [rows * columns]))(seeds)
    return cast(Reconstruction, model.apply(variables, images, mode, noise))


def masked_error(reconstruction: Reconstruction) -> Array:
    predicted, target, masked = reconstruction
    return jnp.square(predicted - target).mean(axis=-1).mean(where=masked)


def cross_entropy(logits: Array, labels: Any, labelled_share: Any) -> Array:
    """The mean over labelled pixels, and over any axis of iterations before the batch's."""
    # An ignored label matches no class, so its pixel adds nothing.
    is_true_class = labels[..., None] == jnp.arange(logits.shape[-1], dtype=labels.dtype)
    surprise = jnp.where(is_true_class, ops.log_sum_exp(logits)[..., None] - logits, 0)
    return surprise.mean() * logits.shape[-1] / labelled_share[0]
