"""The parser: a photo in, labels out."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Array
from PIL import Image

from facade_jax import devices, lafr
from facade_jax.data.photos import as_photo
from facade_jax.data.scaling import working_size
from facade_jax.errors import FacadeError, check_choice
from facade_jax.inference.batching import IN_FLIGHT, Batcher
from facade_jax.inference.enlarging import likelier_than_not, most_probable
from facade_jax.inference.network import Network
from facade_jax.inference.passes import Passes, averaged
from facade_jax.models.layers import Mode
from facade_jax.profiling import stage
from facade_jax.weights.saved_model import SavedModel, read_saved_model

CPU_BATCH, ACCELERATOR_BATCH = 1, 8
"""A CPU is saturated by one window, whose arrays then stay in its cache."""


@dataclasses.dataclass(frozen=True, eq=False)
class Parse:
    labels: np.ndarray
    """uint8 (height, width) of the upright photo: indices into `classes`."""
    classes: tuple[str, ...]
    occlusion: np.ndarray
    """bool (height, width): where something hides the facade."""
    probabilities: np.ndarray
    """float32 (rows, columns, classes), at the model's working size and before revision."""
    revision: lafr.Revision = dataclasses.field(repr=False)

    @property
    def elements(self) -> list[lafr.Element]:
        """Each window, door, balcony and shop, as a polygon."""
        return list(self.revision.elements)


class Parser:
    """Several threads may call one parser at once, and their windows then share batches."""

    def __init__(
        self,
        saved: SavedModel,
        *,
        precision: str = "auto",
        passes: Passes | None = None,
        refine: str = "default",
        keep_programs: bool = False,
    ) -> None:
        check_choice("refine", refine, lafr.RULES)
        if not saved.classes:
            raise FacadeError("this model has no classes; an MAE is for config.pretrained")
        self.saved, self.classes = saved, saved.classes
        self.passes, self.refine = passes or Passes(), refine
        self.mode = Mode(devices.compute_dtype(precision))
        self._network = Network(saved, self.mode, keep_programs)
        batch_size = CPU_BATCH if devices.on_cpu() else ACCELERATOR_BATCH
        self._batcher = Batcher(self._network.planes, batch_size)
        self.photos_at_once = IN_FLIGHT * batch_size
        """As many as keep the batches full when each photo is one window."""

    def __call__(self, photo: np.ndarray | Image.Image | Path | str) -> Parse:
        photo = as_photo(photo)
        return self.finish(photo, self.predict(photo))

    def __str__(self) -> str:
        return f"{devices.describe(self.mode.dtype)}; {self.passes}; revision: {self.refine}"

    def run_windows(self, windows: np.ndarray) -> Array:
        """The network on a uint8 batch: each class's probability, then that of being hidden."""
        return self._network.probabilities(windows)

    def predict(self, photo: np.ndarray) -> np.ndarray:
        """The device's half of a parse: `run_windows`' channels, at the working size."""
        size = working_size(photo.shape, self.saved.heights)
        planes = averaged(self._batcher.map, photo, size, self.saved.window, self.passes)
        return np.moveaxis(planes, 0, -1)

    def finish(self, photo: np.ndarray, predicted: np.ndarray) -> Parse:
        """The host's half, which any thread may run."""
        size = photo.shape[0], photo.shape[1]
        probabilities, planes = predicted[..., :-1], np.moveaxis(predicted, -1, 0)
        with stage("enlarge"):
            labels = most_probable(planes[:-1], size)
            occlusion = likelier_than_not(planes[-1], size)
        with stage("revise"):
            revision = lafr.revise(
                photo,
                labels,
                self.classes,
                probabilities=probabilities,
                occlusion=occlusion,
                rule=self.refine,
            )
        return Parse(revision.labels, self.classes, occlusion, probabilities, revision)


def load(
    model: Path | str | None = None,
    *,
    precision: str = "auto",
    passes: Passes | None = None,
    refine: str = "default",
    **settings: Any,
) -> Parser:
    """The parser of a saved model. `settings`, such as `iterations`, replace the model's own."""
    if model is None:
        raise FacadeError(
            "no model was given, and none is bundled; train one with "
            "`facade-jax train --config quickstart --workdir DIR` and give DIR/model"
        )
    devices.set_up()
    with stage("load"):
        saved = read_saved_model(model, **settings)
        return Parser(saved, precision=precision, passes=passes, refine=refine, keep_programs=True)
