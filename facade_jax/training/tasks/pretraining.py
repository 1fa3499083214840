"""Pre-training: an MAE restores the masked patches of photos, which need no labels."""

from typing import Any, cast

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from facade_jax.data.loader import Batch
from facade_jax.imaging.pictures import side_by_side
from facade_jax.models.architectures import Variables
from facade_jax.models.base import BaseModel
from facade_jax.models.layers import Mode, pad_to_multiple
from facade_jax.models.mae import Reconstruction, patch_statistics
from facade_jax.models.vit import from_patches, patch_grid, to_patches
from facade_jax.training.datasets import unlabelled_split
from facade_jax.training.tasks.task import SHOWN, Losses, Task, Validation
from facade_jax.weights.saved_model import SavedModel


class PretrainingTask(Task):
    open_split = staticmethod(unlabelled_split)

    @staticmethod
    def objective(
        model: BaseModel, variables: Variables, images: Array, batch: Batch, mode: Mode
    ) -> tuple[Losses, Variables]:
        reconstruction = reconstruct(model, variables, images, batch.seeds, mode)
        return {"reconstruction": masked_error(reconstruction)}, {}

    def validate(self, saved: SavedModel) -> Validation:
        batch = self.loader.batch(0)
        images = saved.normalisation(jnp.asarray(batch.photos[:SHOWN]))
        stages = _stages(saved.model, self.mode, saved.variables, images, batch.seeds[:SHOWN])
        columns = [np.concatenate(saved.normalisation.undo(stage)) for stage in stages]
        panels = dict(zip(("masked", "reconstruction", "photo"), columns, strict=True))
        return Validation(pictures={"reconstructions": side_by_side(panels)})


def reconstruct(
    model: BaseModel, variables: Variables, images: Array, seeds: Any, mode: Mode
) -> Reconstruction:
    """Each image's mask follows from its own seed, whichever device it is dealt to."""
    rows, columns = patch_grid((images.shape[1], images.shape[2]), model.patch)
    noise = jax.vmap(lambda seed: jax.random.uniform(jax.random.key(seed), [rows * columns]))(seeds)
    return cast(Reconstruction, model.apply(variables, images, mode, noise))


def masked_error(reconstruction: Reconstruction) -> Array:
    predicted, target, masked = reconstruction
    return jnp.square(predicted - target).mean(axis=-1).mean(where=masked)


@jax.jit(static_argnums=(0, 1))
def _stages(
    model: BaseModel, mode: Mode, variables: Variables, images: Array, seeds: Array
) -> list[Array]:
    patches = to_patches(pad_to_multiple(images, model.patch), model.patch)
    predicted, _, masked = reconstruct(model, variables, images, seeds, mode)
    predicted, masked = predicted.reshape(patches.shape), masked.reshape(*patches.shape[:3], 1)
    if model.normalise_patches:
        mean, deviation = patch_statistics(patches)
        predicted = predicted * deviation + mean
    stages = jnp.where(masked, 0, patches), jnp.where(masked, predicted, patches), patches
    return [from_patches(stage, model.patch) for stage in stages]
