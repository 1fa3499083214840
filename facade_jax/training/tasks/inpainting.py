"""Inpainting: painting holes in the shape of occluders, on clean photos with their parse."""

import math
from typing import Any

import cv2
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from facade_jax.data.example import Example
from facade_jax.data.loader import Batch
from facade_jax.data.occluders import cover_share, procedural_tree
from facade_jax.data.synthesis.compositing import COVERED
from facade_jax.errors import FacadeError
from facade_jax.imaging.pictures import coloured, side_by_side
from facade_jax.inference.network import Network
from facade_jax.inpainting.guides import GUIDES, guide_table, guided_picture
from facade_jax.models.architectures import Variables
from facade_jax.models.base import BaseModel
from facade_jax.models.layers import Mode
from facade_jax.training.datasets import Config
from facade_jax.training.tasks.task import SHOWN, Losses, Task, Validation
from facade_jax.weights.normalisation import Normalisation
from facade_jax.weights.saved_model import SavedModel

HOLE_SHARE = (0.1, 0.55)
BLANK_SHARE = 0.3
"""Of the crops, which get a blank guide, so that the generator can do without one too."""


class InpaintingTask(Task):
    # The colours go from -1 to 1. The guide and the hole keep their values.
    normalisation = Normalisation((0.5, 0.5, 0.5, 0, 0), (0.5, 0.5, 0.5, 1 / 255, 1 / 255))

    def __init__(self, config: Config) -> None:
        if config.pretrained:
            raise FacadeError("an inpainter starts from random weights, not from config.pretrained")
        if config.data.occluder_probability:
            raise FacadeError(
                "an inpainter learns from clean photos: set data.occluder_probability=0"
            )
        super().__init__(config)
        self.classes = GUIDES
        self._guides = guide_table(self.split.train.classes, self.split.train.unions)

    @staticmethod
    def set_defaults(config: Config) -> None:
        config.pretrained, config.batch_size, optimizer = "", 4, config.optimizer
        optimizer.update(name="adamw", learning_rate=1.5e-3, warmup=0.03, beta2=0.99, clip_norm=1.0)

    def prepare(self, crop: Example, rng: np.random.Generator) -> Example:
        cutouts, everywhere = self.split.train.cutouts, np.ones(crop.labels.shape, bool)
        cover = cover_share(crop.photo, everywhere, rng, cutouts or procedural_tree, HOLE_SHARE)[1]
        # A predicted mask covers a whole crown, with the gaps between its leaves.
        solid = cv2.morphologyEx(cover, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        guide, hidden = self._guides.take(crop.labels), solid >= COVERED
        # A completed parse is a little off, too.
        shifted = np.roll(guide, rng.integers(-1, 2, 2).tolist(), axis=(0, 1))
        guide = np.where(hidden, shifted, guide) * (rng.random() >= BLANK_SHARE)
        return Example(guided_picture(crop.photo, guide, hidden), guide, hidden.view(np.uint8))

    def objective(
        self, model: BaseModel, variables: Variables, images: Array, batch: Batch, mode: Mode
    ) -> tuple[Losses, Variables]:
        """Absolute errors of the colours, and of their steps, which sharpens edges."""
        painting: Any = model.apply(variables, images, mode)
        error = painting.colours - images[..., :3]
        edges = sum(abs(jnp.diff(error, axis=axis)).mean() for axis in (1, 2))
        return {"colour": abs(error).mean(), "edges": jnp.divide(edges, 2)}, {}

    def validate(self, saved: SavedModel) -> Validation:
        """The PSNR in the holes, and a few paintings (the RPCNet paper's Figure 11)."""
        batches, crops = self.validation_batches()
        given = np.concatenate([batch.photos for batch in batches])
        painted = np.moveaxis(np.stack([*Network(saved, self.mode, False).map(given)]), 1, -1)
        photos, hidden = given[..., :3], given[..., 4:].view(bool)
        error = np.square(painted.astype(np.float32) - photos).mean(where=hidden)
        psnr = 10 * math.log10(255**2 / error)
        panels = {
            "given": np.where(hidden, np.uint8(255), photos),
            "guide": coloured(given[..., 3], GUIDES),
            "painted": painted,
            "photo": photos,
        }
        picture = side_by_side({title: np.concatenate(x[:SHOWN]) for title, x in panels.items()})
        summary = f"PSNR {psnr:.2f} in the holes of {crops}"
        return Validation(summary, {"hidden_psnr": psnr}, {"paintings": picture})
