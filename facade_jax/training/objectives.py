"""What each task minimises: pure functions from a model and a batch to named losses."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from facade_jax.data.loader import Batch
from facade_jax.models.architectures import Variables
from facade_jax.models.fusion import pattern_channels
from facade_jax.models.layers import Mode
from facade_jax.models.mae import Reconstruction
from facade_jax.models.rpcnet import CHANNELS
from facade_jax.models.vit import patch_grid
from facade_jax.training.losses import allowed_classes, cross_entropy, dice_loss
from facade_jax.vocabulary import IGNORE

Losses = dict[str, Array]
Objective = Callable[[nn.Module, Variables, Array, Batch, Mode], tuple[Losses, Variables]]
"""(model, variables, normalised images, batch, mode) -> (losses to add up, updated statistics)"""


def parsing_objective(
    model: nn.Module,
    variables: Variables,
    images: Array,
    batch: Batch,
    mode: Mode,
    unions: Sequence[Sequence[str]] = (),
    overlap: float = 0.0,
) -> tuple[Losses, Variables]:
    """Cross-entropy on the segmentation, the occlusion mask and the pattern (RPCNet's Equation 1).

    A model without the last two is trained on the first alone. `unions` are the dataset's, and
    `overlap` is the weight of `dice_loss`.
    """
    parsing: Any
    parsing, statistics = model.apply(variables, images, mode, mutable=["batch_stats"])
    allowed = allowed_classes(batch.labels, model.classes, unions)
    losses = {"segmentation": cross_entropy(parsing.logits, allowed, batch.labelled_share)}
    if overlap:
        is_exact = batch.labels < len(model.classes)
        losses["overlap"] = overlap * dice_loss(parsing.logits, allowed, is_exact)
    if parsing.occlusion_logits is not None:
        allowed = allowed_classes(batch.occlusion, ("visible", "hidden"))
        losses["occlusion"] = cross_entropy(
            parsing.occlusion_logits, allowed, batch.occlusion_share
        )
    if parsing.pattern_logits is not None:
        channels = jnp.asarray(channel_table(model.classes, unions))[batch.labels]
        losses["pattern"] = _pattern_loss(parsing.pattern_logits, channels, batch)
    return losses, dict(statistics)


def completion_objective(
    model: nn.Module, variables: Variables, images: Array, batch: Batch, mode: Mode
) -> tuple[Losses, Variables]:
    """The pattern's cross-entropy alone, for a batch whose labels are a pattern's channels."""
    parsing: Any = model.apply(variables, images, mode)
    return {"pattern": _pattern_loss(parsing.pattern_logits, batch.labels, batch)}, {}


def _pattern_loss(logits: Array, channels: Any, batch: Batch) -> Array:
    return cross_entropy(logits, allowed_classes(channels, CHANNELS), batch.labelled_share)


def channel_table(classes: Sequence[str], unions: Sequence[Sequence[str]] = ()) -> np.ndarray:
    """uint8 (256,): each label's channel in a pattern, or IGNORE if it may be several."""
    table = np.full(256, IGNORE, np.uint8)
    for label, members in enumerate([*([name] for name in classes), *unions]):
        if len(channels := set(pattern_channels(members))) == 1:
            table[label] = channels.pop()
    return table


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


def inpainting_objective(
    model: nn.Module, variables: Variables, images: Array, batch: Batch, mode: Mode
) -> tuple[Losses, Variables]:
    """Absolute errors of the colours, and of their steps between pixels, which sharpens edges."""
    painting: Any = model.apply(variables, images, mode)
    error = painting.colours - images[..., :3]
    edges = sum(abs(jnp.diff(error, axis=axis)).mean() for axis in (1, 2))
    return {"colour": abs(error).mean(), "edges": jnp.divide(edges, 2)}, {}
