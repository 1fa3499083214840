"""A picture of what an MAE makes of masked photos."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from facade_jax.data.loader import Batch
from facade_jax.imaging.pictures import side_by_side
from facade_jax.models.architectures import Variables
from facade_jax.models.layers import Mode, pad_to_multiple
from facade_jax.models.mae import patch_statistics
from facade_jax.models.vit import from_patches, to_patches
from facade_jax.training.objectives import reconstruct
from facade_jax.weights.saved_model import SavedModel

SHOWN = 4


def reconstruction_picture(saved: SavedModel, batch: Batch, mode: Mode) -> np.ndarray:
    images = saved.normalisation(jnp.asarray(batch.photos[:SHOWN]))
    stages = _stages(saved.model, mode, saved.variables, images, batch.seeds[:SHOWN])
    columns = [np.concatenate(saved.normalisation.undo(stage)) for stage in stages]
    return side_by_side(dict(zip(("masked", "reconstruction", "photo"), columns, strict=True)))


@jax.jit(static_argnums=(0, 1))
def _stages(
    model: nn.Module, mode: Mode, variables: Variables, images: Array, seeds: Array
) -> list[Array]:
    patches = to_patches(pad_to_multiple(images, model.patch), model.patch)
    predicted, _, masked = reconstruct(model, variables, images, seeds, mode)
    predicted, masked = predicted.reshape(patches.shape), masked.reshape(*patches.shape[:3], 1)
    if model.normalise_patches:
        mean, deviation = patch_statistics(patches)
        predicted = predicted * deviation + mean
    stages = jnp.where(masked, 0, patches), jnp.where(masked, predicted, patches), patches
    return [from_patches(stage, model.patch) for stage in stages]
