"""The parser: a photo in, labels out."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Array

from facade_jax import cache, devices, lafr
from facade_jax.errors import FacadeError, check_choice
from facade_jax.imaging.photo import PhotoLike, open_photo
from facade_jax.inference import looks
from facade_jax.inference.batching import IN_FLIGHT
from facade_jax.inference.completion import shipped_completer
from facade_jax.inference.enlarging import likelier_than_not, most_probable
from facade_jax.inference.network import Network
from facade_jax.inference.parse import Parse
from facade_jax.inference.passes import Passes, averaged
from facade_jax.models import fusion
from facade_jax.models.layers import Mode
from facade_jax.models.rpcnet import check_iterations
from facade_jax.profiling import stage
from facade_jax.vocabulary import OCCLUDERS, WINDOWS, classes_among
from facade_jax.weights.saved_model import BUNDLED_FOLDER, SavedModel, read_saved_model


class Parser:
    """The step of a pipeline that parses. Threads may call it at once, and then share batches."""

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
        if not isinstance(passes, Passes | None):
            raise FacadeError(f"passes is {passes!r}; give Passes(...) or MULTI_SCALE")
        if saved.model.task != "parsing":
            raise FacadeError(f"this model {saved.model.other_use or 'does not parse photos'}")
        self._iterations = saved.plug_in.get("iterations", 0)
        self._fusion = saved.plug_in.get("fusion", fusion.DEFAULT)
        check_iterations(self._iterations, lowest=0)
        check_choice("fusion", self._fusion, fusion.FUSIONS)
        self.precision = precision
        self.saved, self.classes = saved, saved.classes
        self.passes, self.refine = passes or Passes(), refine
        self.mode = Mode(devices.compute_dtype(precision))
        self._network = Network(saved, self.mode, keep_programs)
        self.photos_at_once = IN_FLIGHT * self._network.batch_size
        """As many as keep the batches full when each photo is one tile."""

    def __call__(self, photo: PhotoLike) -> Parse:
        photo = open_photo(photo)
        predicted, size = self.predict(photo.pixels), (photo.pixels.shape[0], photo.pixels.shape[1])
        probabilities, planes = predicted[..., :-1], np.moveaxis(predicted, -1, 0)
        with stage("enlarge"):
            labels = most_probable(planes[:-1], size)
            occlusion = likelier_than_not(planes[-1], size)
        with stage("revise"):
            clues: dict[str, Any] = {"probabilities": probabilities, "occlusion": occlusion}
            revision = lafr.revise(photo.pixels, labels, self.classes, rule=self.refine, **clues)
        return Parse(photo, revision.labels, self.classes, occlusion, probabilities, revision)

    def __str__(self) -> str:
        hardware = devices.describe(self.mode.dtype, devices.local_count())
        return f"{hardware}; {self.passes}; revision: {self.refine}"

    def check_finds_occluders(self) -> None:
        if not (self.saved.model.finds_occluders or classes_among(OCCLUDERS, self.classes)):
            raise FacadeError("the model has no occlusion mask and no class of trees; give a mask")

    def fingerprint(self) -> str:
        """Changes with the weights, and with any setting."""
        return repr((self.saved.fingerprint(), self.passes, self.refine, self.mode))

    def run_tiles(self, tiles: np.ndarray) -> Array:
        """The network on a uint8 batch: each class's probability, then that of being hidden."""
        return self._network.probabilities(tiles)

    def predict(self, photo: np.ndarray) -> np.ndarray:
        """The device's half of a parse: the channels of `run_tiles`, at the working size."""
        look = partial(averaged, self._network.map, tile=self.saved.tile, passes=self.passes)
        way = looks.whole if self.saved.whole_photos else looks.by_height
        planes = way(look, photo, self.saved)
        if self._iterations and classes_among(WINDOWS, self.classes) and planes[-1].max() > 0.5:
            with stage("complete"):
                completer = shipped_completer(self._iterations, self.precision)
                completer.fuse_into(planes, self.classes, self._fusion)
        return np.moveaxis(planes, 0, -1)


def load_parser(
    model: Path | str | None = None,
    *,
    precision: str = "auto",
    passes: Passes | None = None,
    refine: str = "default",
    **settings: Any,
) -> Parser:
    """The parser of a saved model, or of the bundled one. `settings` replace the model's own."""
    with stage("load"), cache.keeping_programs():
        saved = read_saved_model(BUNDLED_FOLDER if model is None else model, **settings)
        return Parser(saved, precision=precision, passes=passes, refine=refine, keep_programs=True)
