"""What each architecture learns from, and what it minimises."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from ml_collections import ConfigDict

from facade_jax.data.datasets import Dataset
from facade_jax.data.example import Example
from facade_jax.data.occluders import procedural_tree
from facade_jax.data.patterns import as_pattern
from facade_jax.inpainting.guides import GUIDES, as_inpainting, guide_table
from facade_jax.models.rpcnet import CHANNELS
from facade_jax.training import objectives
from facade_jax.weights.normalisation import Normalisation


class Task(NamedTuple):
    objective: objectives.Objective
    classes: tuple[str, ...]
    finish: Callable[[Example, np.random.Generator], Example] | None = None
    """Turns each crop into an exercise."""
    normalisation: Normalisation = Normalisation()
    """Unless pretrained weights bring their own."""


def task_of(config: ConfigDict, photos: Dataset) -> Task:
    classes, unions = photos.classes, photos.unions
    match config.model.architecture:
        case "mae":
            return Task(objectives.reconstruction_objective, classes)
        case "completion":
            finish = partial(as_pattern, table=objectives.channel_table(classes, unions))
            unchanged = Normalisation((0, 0, 0), (1, 1, 1))
            return Task(objectives.completion_objective, CHANNELS, finish, unchanged)
        case "inpainter":
            cutouts = photos.cutouts or procedural_tree
            finish = partial(as_inpainting, table=guide_table(classes, unions), cutouts=cutouts)
            colours_only = Normalisation((0.5, 0.5, 0.5, 0, 0), (0.5, 0.5, 0.5, 1 / 255, 1 / 255))
            return Task(objectives.inpainting_objective, GUIDES, finish, colours_only)
    parsing = partial(objectives.parsing_objective, unions=unions, overlap=config.overlap_loss)
    return Task(parsing, classes)
