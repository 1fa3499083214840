"""From a config to the parts of a run: its data, its model and its optimiser."""

import dataclasses
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from facade_jax import devices
from facade_jax.devices import hosts, sharding
from facade_jax.errors import FacadeError
from facade_jax.inference.completion import PLUG_IN
from facade_jax.models.architectures import Variables, build_model, initial_variables
from facade_jax.training.config import check_config, task_class
from facade_jax.training.config_files import flat_fields
from facade_jax.training.optimizer import make_optimizer, make_schedule
from facade_jax.training.step import State, make_step
from facade_jax.vocabulary import WINDOWS, classes_among
from facade_jax.weights.pretrained import Pretrained, load_completion, load_pretrained
from facade_jax.weights.saved_model import SavedModel, qualified

_PLACES = ("data.root", "data.cutouts", "data.more_photos", "data.split_file", "pretrained")


class Experiment:
    """Building one finds every fault that can be found without compiling."""

    def __init__(self, config: ConfigDict) -> None:
        check_config(config)
        self.config, data = config, config.data
        self.dtype = devices.compute_dtype(config.precision)
        self.device_count = _device_count(config)

        self.task = task = task_class(config)(config)
        self.split, self.loader = task.split, task.loader

        crops = config.epochs * len(self.split.train)
        self.steps = config.steps or math.ceil(crops / config.batch_size)
        self.schedule = make_schedule(config.optimizer, self.steps)
        self.optimizer = make_optimizer(config.optimizer, self.steps)

        self.tile = data.window if any(data.window) else data.crop
        if len(self.tile) != 2 or min(self.tile) < 1:
            raise FacadeError(f"the tile must have a positive height and width, not {self.tile}")
        model = build_model(config.model.to_dict(), task.classes, self.tile)
        self._start = Pretrained(model, {}, task.normalisation)
        if config.pretrained and (config.pretrained != "default" or hasattr(model, "encoder")):
            self._start = load_pretrained(model, config.pretrained)
        self.model, self.normalisation = self._start.model, self._start.normalisation
        if "completion" in config and config.completion.start:
            self.start_completion_from(config.completion.start)

    def start_completion_from(self, source: Path | str) -> None:
        own, other = self._start, load_completion(source)
        tensors, seen = own.tensors | other.tensors, own.seen_photos | other.seen_photos
        self._start = dataclasses.replace(own, tensors=tensors, seen_photos=seen)

    def identity(self) -> str:
        """Equal on two hosts if they can train together."""
        fields = {k: x for k, x in flat_fields(self.config).items() if k not in _PLACES}
        return ascii((sorted(fields.items()), self.split.train.stems, self.device_count))

    def initial_state(self) -> State:
        variables = self._start.fill(initial_variables(self.model, self.config.seed))
        return State.start(variables, self.optimizer)

    def parallel_step(self) -> Callable[..., Any]:
        parts = self.model, self.task.objective, self.optimizer, self.normalisation
        step = make_step(*parts, self.dtype, self.config.accumulate)
        return sharding.parallel(step, self.device_count)

    def saved_model(self, variables: Variables) -> SavedModel:
        photos = self.split.train
        training = {
            "dataset": photos.name,
            "steps": self.steps,
            "batch_size": self.config.batch_size,
            # Ten thousand names would say nothing.
            "photos": () if photos.name == "patterns" else photos.stems,
            "earlier_photos": sorted(
                self._start.seen_photos - qualified(photos.name, photos.stems)
            ),
        }
        # The scale is chosen by the size of the windows, which takes a class of that name.
        has_windows = classes_among(WINDOWS, photos.classes)
        opening_size = self.config.data.opening_size if has_windows else 0
        # A model that chooses its own scale takes its first look in one row of tiles.
        heights = (self.tile[0], self.tile[0]) if opening_size else self.loader.heights
        plug_in = PLUG_IN if self.config.plug_in_completion else {}
        saved = SavedModel(self.model, variables, self.normalisation, self.tile, heights)
        return dataclasses.replace(
            saved,
            training=training,
            opening_size=opening_size,
            plug_in=plug_in,
            whole_photos=self.config.data.whole_photos,
        )


def _device_count(config: ConfigDict) -> int:
    """On each host: as many as were asked for, or the most that the batch can be dealt out to."""
    available, (_, host_count) = devices.local_count(), hosts.host()
    if config.devices > available:
        raise FacadeError(f"config.devices is {config.devices}, but there are only {available}")
    for count in [config.devices] if config.devices else range(available, 0, -1):
        if config.batch_size % (host_count * count * config.accumulate) == 0:
            return count
    raise FacadeError(
        f"config.batch_size is {config.batch_size}, which is not a multiple of "
        f"config.accumulate ({config.accumulate}) times the devices "
        f"({host_count * (config.devices or 1)})"
    )
