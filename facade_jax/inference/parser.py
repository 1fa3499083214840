"""The parser: a photo in, labels out."""

import dataclasses
from functools import partial
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array
from PIL import Image

from facade_jax import devices, heap, lafr
from facade_jax.data.photos import as_photo
from facade_jax.data.scaling import working_size
from facade_jax.errors import FacadeError, check_choice
from facade_jax.inference.enlarging import most_probable
from facade_jax.inference.passes import Passes, averaged
from facade_jax.inference.tiling import tiled
from facade_jax.models.architectures import Variables, prepare_variables
from facade_jax.models.layers import Mode
from facade_jax.weights.normalisation import Normalisation
from facade_jax.weights.saved_model import SavedModel, read_saved_model

ACCELERATOR_BATCH = 8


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
    def __init__(
        self,
        saved: SavedModel,
        *,
        precision: str = "auto",
        passes: Passes | None = None,
        refine: str = "default",
    ) -> None:
        check_choice("refine", refine, lafr.RULES)
        if not saved.classes:
            raise FacadeError("this model has no classes; an MAE is for config.pretrained")
        self.saved, self.classes = saved, saved.classes
        self.passes, self.refine = passes or Passes(), refine
        self.mode = Mode(devices.compute_dtype(precision))
        self._variables = prepare_variables(saved.model, jax.device_put(saved.variables), self.mode)

    def __call__(self, photo: np.ndarray | Image.Image | Path | str) -> Parse:
        photo = as_photo(photo)
        return self.finish(photo, self.predict(photo))

    def __str__(self) -> str:
        return f"{devices.describe(self.mode.dtype)}; {self.passes}; revision: {self.refine}"

    def run_windows(self, windows: np.ndarray) -> Array:
        """The network on a uint8 batch: each class's probability, then that of being hidden."""
        heap.release_stranded_memory()
        saved = self.saved
        return _forward(saved.model, saved.normalisation, self.mode, self._variables, windows)

    def predict(self, photo: np.ndarray) -> np.ndarray:
        """The device's half of a parse: `run_windows`' channels, at the working size."""
        predict = partial(
            tiled,
            self.run_windows,
            window=self.saved.window,
            stride=self.passes.stride,
            # A CPU is saturated by one window, whose arrays then stay in its cache.
            batch_size=1 if devices.on_cpu() else ACCELERATOR_BATCH,
        )
        return averaged(predict, photo, working_size(photo.shape, self.saved.heights), self.passes)

    def finish(self, photo: np.ndarray, predicted: np.ndarray) -> Parse:
        """The host's half, which any thread may run."""
        size = photo.shape[0], photo.shape[1]
        probabilities, hidden = predicted[..., :-1], predicted[..., -1:]
        occlusion = most_probable(np.concatenate([1 - hidden, hidden], axis=-1), size).view(bool)
        revision = lafr.revise(
            photo,
            most_probable(probabilities, size),
            self.classes,
            probabilities=probabilities,
            occlusion=occlusion,
            rule=self.refine,
        )
        return Parse(revision.labels, self.classes, occlusion, probabilities, revision)


@jax.jit(static_argnums=(0, 1, 2))
def _forward(
    model: nn.Module, normalisation: Normalisation, mode: Mode, variables: Variables, photos: Array
) -> Array:
    with devices.exact_if_float32(mode.dtype):
        parsing: Any = model.apply(variables, normalisation(photos), mode)
    if parsing.occlusion_logits is None:
        hidden = jnp.zeros_like(parsing.probabilities[..., :1])
    else:
        hidden = nn.softmax(parsing.occlusion_logits)[..., 1:]
    return jnp.concatenate([parsing.probabilities, hidden], axis=-1)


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
    saved = read_saved_model(model, **settings)
    return Parser(saved, precision=precision, passes=passes, refine=refine)
