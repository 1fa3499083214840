"""What the inpainting generator looks at: a photo, a parse in its own few classes, and the hole."""

from collections.abc import Sequence

import cv2
import numpy as np

from facade_jax.data.example import Example
from facade_jax.data.occluders import CutoutSource, cover_share
from facade_jax.data.synthesis.compositing import COVERED
from facade_jax.imaging.classes import label_table
from facade_jax.vocabulary import IN_WALL, ROOFS, role_of

GUIDES = ("other", "wall", "window", "balcony", "door", "shop", "roof", "sky")
HOLE_SHARE = (0.1, 0.55)
BLANK_SHARE = 0.3
"""Of the crops, which get a blank guide, so that the generator can do without one too."""


def guide_table(classes: Sequence[str], unions: Sequence[Sequence[str]] = ()) -> np.ndarray:
    """uint8 (256,): each label's place in GUIDES. A union goes by its first class."""
    names = [*classes, *(union[0] for union in unions)]
    return label_table([GUIDES.index(_guide(name)) for name in names], 0)


def _guide(name: str) -> str:
    if (role := role_of(name)) in GUIDES:
        return role
    return "wall" if role in IN_WALL else "roof" if role in ROOFS else "other"


def guided_picture(photo: np.ndarray, guide: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    return np.dstack([photo, guide, hidden.view(np.uint8)])


def as_inpainting(
    crop: Example, rng: np.random.Generator, table: np.ndarray, cutouts: CutoutSource
) -> Example:
    """A clean crop with a hole in the shape of some occluders."""
    _, cover, _ = cover_share(
        crop.photo, np.ones(crop.labels.shape, bool), rng, cutouts, HOLE_SHARE
    )
    # A predicted mask covers a whole crown, with the gaps between its leaves.
    solid = cv2.morphologyEx(cover, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    guide, hidden = table.take(crop.labels), solid >= COVERED
    # A completed parse is a little off, too.
    shifted = np.roll(guide, rng.integers(-1, 2, 2).tolist(), axis=(0, 1))
    guide = np.where(hidden, shifted, guide) * (rng.random() >= BLANK_SHARE)
    return Example(guided_picture(crop.photo, guide, hidden), guide, hidden.view(np.uint8))
