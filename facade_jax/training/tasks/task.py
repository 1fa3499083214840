"""What the training loop asks of a task: batches, an objective, and a look at the progress."""

import abc
import dataclasses
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Array

from facade_jax.data.augment import Augmentation
from facade_jax.data.example import Example
from facade_jax.data.loader import Batch, Loader, height_range
from facade_jax.devices import compute_dtype, hosts
from facade_jax.errors import FacadeError
from facade_jax.evaluation.scores import Scores
from facade_jax.models.architectures import Variables
from facade_jax.models.base import BaseModel
from facade_jax.models.layers import Mode
from facade_jax.training.datasets import Config, check_cheaply, labelled_split
from facade_jax.weights.normalisation import Normalisation
from facade_jax.weights.saved_model import SavedModel

SHOWN = 4
"""How many examples a progress picture holds."""
VALIDATION_BATCHES = 16

Losses = dict[str, Array]
Objective = Callable[[BaseModel, Variables, Array, Batch, Mode], tuple[Losses, Variables]]


class Validation(NamedTuple):
    summary: str = ""
    metrics: Mapping[str, float] = {}
    pictures: Mapping[str, np.ndarray] = {}
    """By the name of their folder."""


class Task(abc.ABC):
    """It trains each model whose `task` names it. For a subclass of that one, set `config.task`."""

    normalisation = Normalisation()
    """Unless pretrained weights bring their own."""
    reads_photos = True
    """False if `prepare` makes its pictures from the masks alone."""
    open_split = staticmethod(labelled_split)

    def __init__(self, config: Config) -> None:
        self.config, data = config, config.data
        self.mode = Mode(compute_dtype(config.precision))
        self.split = self.open_split(data)
        if not (photos := self.split.train):
            raise FacadeError(f"the split leaves no photos of {data.dataset} to train on")
        check_cheaply(self.split)
        self.classes = photos.classes
        """Of the model."""
        augmentation = {field.name: data[field.name] for field in dataclasses.fields(Augmentation)}
        self.loader_of = partial(
            Loader,
            augmentation=Augmentation(**augmentation),
            batch_size=config.batch_size,
            seed=config.seed,
            heights=(data.height, data.height) if data.height else height_range(photos),
            finish=self.prepare,
            blend=self.reads_photos,
            whole_photos=data.whole_photos,
        )
        self.loader = self.loader_of(photos, host=hosts.host())

    @staticmethod  # noqa: B027
    def set_defaults(config: Config) -> None:
        """Changes the base config for the models that name this task."""

    def prepare(self, crop: Example, rng: np.random.Generator) -> Example:
        """What goes into a batch for an augmented crop."""
        return crop

    @abc.abstractmethod
    def objective(
        self, model: BaseModel, variables: Variables, images: Array, batch: Batch, mode: Mode
    ) -> tuple[Losses, Variables]:
        """The losses to add up, and any updated statistics, given the normalised photos."""

    def validate(self, saved: SavedModel) -> Validation:
        return Validation()

    def test(self, saved: SavedModel, out: Path) -> Scores | None:
        """Runs once the model is saved, and may write into the folder `out`."""
        return None

    def validation_batches(self) -> tuple[list[Batch], str]:
        """The same ones each time, and what they are: training crops, if none are held out."""
        held_out = self.split.validation
        loader = self.loader_of(held_out) if held_out else self.loader
        name = "validation crops" if held_out else "training crops"
        return list(map(loader.batch, range(VALIDATION_BATCHES))), name
