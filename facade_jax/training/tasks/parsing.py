"""Parsing: the class of each pixel and, for a model that finds it, what is hidden."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax.numpy as jnp
from jaxtyping import Array

from facade_jax.data.loader import Batch
from facade_jax.errors import name_some
from facade_jax.evaluation.protocol import evaluate_parser
from facade_jax.evaluation.scores import Scores
from facade_jax.inference.parser import Parser
from facade_jax.models.architectures import Variables
from facade_jax.models.base import BaseModel
from facade_jax.models.layers import Mode
from facade_jax.progress import say
from facade_jax.training.losses import allowed_classes, cross_entropy, dice_loss
from facade_jax.training.tasks.completion import channel_table, pattern_loss
from facade_jax.training.tasks.task import Losses, Task, Validation
from facade_jax.weights.saved_model import SavedModel


class ParsingTask(Task):
    def objective(
        self, model: BaseModel, variables: Variables, images: Array, batch: Batch, mode: Mode
    ) -> tuple[Losses, Variables]:
        unions, dice_weight = self.split.train.unions, self.config.overlap_loss
        return parsing_objective(model, variables, images, batch, mode, unions, dice_weight)

    def validate(self, saved: SavedModel) -> Validation:
        if not (photos := self.split.validation):
            return Validation()
        mean_iou = evaluate_parser(self._parser(saved), photos).mean_iou
        summary = f"mean IoU {mean_iou:.2f} on {len(photos)} validation photos"
        return Validation(summary, {"validation_mean_iou": mean_iou})

    def test(self, saved: SavedModel, out: Path) -> Scores | None:
        if not (photos := self.split.test):
            return None
        if leaked := sorted(saved.seen_among(photos.name, photos.stems)):
            say(f"Not a test score: the starting weights were trained on {name_some(leaked)}")
        scores = evaluate_parser(self._parser(saved), photos, out)
        say(f"Scored {len(photos)} test photos in one pass, unrevised; pictures are in {out}")
        return scores

    def _parser(self, saved: SavedModel) -> Parser:
        return Parser(saved, precision=self.config.precision, refine="none")


def parsing_objective(
    model: BaseModel,
    variables: Variables,
    images: Array,
    batch: Batch,
    mode: Mode,
    unions: Sequence[Sequence[str]] = (),
    dice_weight: float = 0.0,
) -> tuple[Losses, Variables]:
    """Cross-entropy on the segmentation, the occlusion mask and the pattern (RPCNet's Equation 1).

    A model without the last two is trained on the first alone. `unions` are the dataset's, and
    `dice_weight` is that of a Dice loss on the segmentation.
    """
    parsing: Any
    parsing, statistics = model.apply(variables, images, mode, mutable=["batch_stats"])
    allowed = allowed_classes(batch.labels, model.classes, unions)
    losses = {"segmentation": cross_entropy(parsing.logits, allowed, batch.labelled_share)}
    if dice_weight:
        is_exact = batch.labels < len(model.classes)
        losses["overlap"] = dice_weight * dice_loss(parsing.logits, allowed, is_exact)
    if parsing.occlusion_logits is not None:
        allowed = allowed_classes(batch.occlusion, ("visible", "hidden"))
        losses["occlusion"] = cross_entropy(
            parsing.occlusion_logits, allowed, batch.occlusion_share
        )
    if parsing.pattern_logits is not None:
        channels = jnp.asarray(channel_table(model.classes, unions))[batch.labels]
        losses["pattern"] = pattern_loss(parsing.pattern_logits, channels, batch)
    return losses, dict(statistics)
