"""Completion: RPCNet alone fills holes in patterns of windows and balconies."""

from collections.abc import Sequence
from typing import Any

import cv2
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from facade_jax.data.example import HIDDEN, Example
from facade_jax.data.loader import Batch
from facade_jax.data.occluders import occlusion_or_unknown
from facade_jax.data.patterns import pattern_picture
from facade_jax.errors import FacadeError
from facade_jax.evaluation.confusion import Confusion
from facade_jax.imaging.pictures import coloured, side_by_side
from facade_jax.models.architectures import Variables
from facade_jax.models.base import BaseModel
from facade_jax.models.fusion import pattern_channels
from facade_jax.models.layers import Mode
from facade_jax.models.rpcnet import CHANNELS
from facade_jax.training.datasets import Config
from facade_jax.training.losses import allowed_classes, cross_entropy
from facade_jax.training.tasks.task import SHOWN, Losses, Task, Validation
from facade_jax.vocabulary import IGNORE
from facade_jax.weights.normalisation import Normalisation
from facade_jax.weights.saved_model import SavedModel

_HOLE_COLOUR = (190, 190, 190)


class CompletionTask(Task):
    normalisation = Normalisation((0, 0, 0), (1, 1, 1))
    reads_photos = False

    def __init__(self, config: Config) -> None:
        if config.pretrained:
            raise FacadeError(
                "a completion network starts from config.completion.start, not pretrained"
            )
        super().__init__(config)
        self.classes = CHANNELS
        self._channels = channel_table(self.split.train.classes, self.split.train.unions)

    @staticmethod
    def set_defaults(config: Config) -> None:
        config.pretrained, config.batch_size = "", config.completion.batch_size
        config.data.update(dataset="patterns", occluder_probability=1.0, hidden_share=(0.1, 0.55))
        # RPCNet has no normalisation, and its loop makes the odd gradient huge.
        config.optimizer.update(name="adamw", warmup=0.03, beta2=0.99, clip_norm=1.0)

    def prepare(self, crop: Example, rng: np.random.Generator) -> Example:
        # A predicted mask covers a whole crown, with the gaps between its leaves.
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (1 + 2 * int(rng.integers(5)),) * 2)
        leaves = np.equal(occlusion_or_unknown(crop), HIDDEN).view(np.uint8)
        hidden = cv2.morphologyEx(leaves, cv2.MORPH_CLOSE, disc)
        channels = self._channels.take(crop.labels)
        return Example(pattern_picture(channels, hidden.view(bool)), channels, hidden)

    def objective(
        self, model: BaseModel, variables: Variables, images: Array, batch: Batch, mode: Mode
    ) -> tuple[Losses, Variables]:
        parsing: Any = model.apply(variables, images, mode)
        return {"pattern": pattern_loss(parsing.pattern_logits, batch.labels, batch)}, {}

    def validate(self, saved: SavedModel) -> Validation:
        """The window IoU in the holes, and each iteration (the paper's Figures 5 and 9)."""
        batches, crops = self.validation_batches()
        images = (saved.normalisation(jnp.asarray(batch.photos)) for batch in batches)
        maps = np.hstack([_iterations(saved.model, self.mode, saved.variables, x) for x in images])
        labels = np.concatenate([batch.labels for batch in batches])
        hidden = np.concatenate([batch.occlusion for batch in batches]) == HIDDEN
        confusion = Confusion(CHANNELS)
        confusion.add(labels[hidden], maps[-1][hidden])
        iou = confusion.scores().iou["window"] or 0.0

        given = _column(labels, hidden)
        panels = {f"iteration {n}": _column(x) for n, x in enumerate(maps, start=1)}
        picture = side_by_side({"given": given, **panels, "true": _column(labels)}, CHANNELS)
        summary = f"window IoU {iou:.2f} in the holes of {crops}"
        return Validation(summary, {"hidden_window_iou": iou}, {"completions": picture})


def pattern_loss(logits: Array, channels: Any, batch: Batch) -> Array:
    return cross_entropy(logits, allowed_classes(channels, CHANNELS), batch.labelled_share)


def channel_table(classes: Sequence[str], unions: Sequence[Sequence[str]] = ()) -> np.ndarray:
    """uint8 (256,): each label's channel in a pattern, or IGNORE if it may be several."""
    table = np.full(256, IGNORE, np.uint8)
    for label, members in enumerate([*([name] for name in classes), *unions]):
        if len(channels := set(pattern_channels(members))) == 1:
            table[label] = channels.pop()
    return table


def _column(maps: np.ndarray, holes: np.ndarray | None = None) -> np.ndarray:
    pictures = coloured(maps[:SHOWN], CHANNELS)
    if holes is not None:
        pictures[holes[:SHOWN]] = _HOLE_COLOUR
    return np.concatenate(np.pad(pictures, ((0, 0), (0, 6), (0, 0), (0, 0)), constant_values=255))


@jax.jit(static_argnums=(0, 1))
def _iterations(model: BaseModel, mode: Mode, variables: Variables, images: Array) -> Array:
    parsing: Any = model.apply(variables, images, mode)
    return parsing.pattern_logits.argmax(axis=-1).astype(np.uint8)
