"""A picture of a pattern's completion, iteration by iteration (the paper's Figures 5 and 9)."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from facade_jax.data.example import HIDDEN
from facade_jax.data.loader import Batch
from facade_jax.evaluation.confusion import Confusion
from facade_jax.imaging.pictures import coloured, side_by_side
from facade_jax.models.architectures import Variables
from facade_jax.models.layers import Mode
from facade_jax.weights.saved_model import SavedModel

SHOWN = 4
_HOLE = (190, 190, 190)


def validate_completion(
    saved: SavedModel, batches: list[Batch], mode: Mode
) -> tuple[np.ndarray, float]:
    """The picture, and the last iteration's window IoU inside the holes of all the batches."""
    images = (saved.normalisation(jnp.asarray(batch.photos)) for batch in batches)
    completed = np.hstack([_iterations(saved.model, mode, saved.variables, x) for x in images])
    labels = np.concatenate([batch.labels for batch in batches])
    hidden = np.concatenate([batch.occlusion for batch in batches]) == HIDDEN
    confusion = Confusion(saved.classes)
    confusion.add(labels[hidden], completed[-1][hidden])

    def column(maps: np.ndarray) -> np.ndarray:
        pictures = coloured(maps[:SHOWN], saved.classes)
        return np.concatenate(
            np.pad(pictures, ((0, 0), (0, 6), (0, 0), (0, 0)), constant_values=255)
        )

    given = column(labels)
    given[np.concatenate(np.pad(hidden[:SHOWN], ((0, 0), (0, 6), (0, 0))))] = _HOLE
    panels = {f"iteration {n}": column(maps) for n, maps in enumerate(completed, start=1)}
    picture = side_by_side({"given": given, **panels, "true": column(labels)}, saved.classes)
    return picture, confusion.scores().iou["window"] or 0.0


@jax.jit(static_argnums=(0, 1))
def _iterations(model: nn.Module, mode: Mode, variables: Variables, images: Array) -> Array:
    parsing: Any = model.apply(variables, images, mode)
    return parsing.pattern_logits.argmax(axis=-1).astype(np.uint8)
