"""A picture of what an inpainting generator makes of holes (the paper's Figure 11)."""

import math

import numpy as np

from facade_jax.data.loader import Batch
from facade_jax.imaging.pictures import coloured, side_by_side
from facade_jax.inference.network import Network
from facade_jax.models.layers import Mode
from facade_jax.weights.saved_model import SavedModel

SHOWN = 4


def validate_painting(
    saved: SavedModel, batches: list[Batch], mode: Mode
) -> tuple[np.ndarray, float]:
    """The picture, and the PSNR inside the holes of all the batches."""
    given = np.concatenate([batch.photos for batch in batches])
    painted = np.stack([np.moveaxis(x, 0, -1) for x in Network(saved, mode, False).map(given)])
    photos, hidden = given[..., :3], given[..., 4:].view(bool)
    error = np.square(painted.astype(np.float32) - photos).mean(where=hidden)
    panels = {
        "given": np.where(hidden, np.uint8(255), photos),
        "guide": coloured(given[..., 3], saved.classes),
        "painted": painted,
        "photo": photos,
    }
    picture = side_by_side({title: np.concatenate(x[:SHOWN]) for title, x in panels.items()})
    return picture, 10 * math.log10(255**2 / error)
