"""What the inpainting generator looks at: a photo, a parse in its own few classes, and the hole."""

from collections.abc import Sequence

import numpy as np

from facade_jax.imaging.classes import label_table
from facade_jax.vocabulary import IN_WALL, ROOFS, role_of

GUIDES = ("other", "wall", "window", "balcony", "door", "shop", "roof", "sky")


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
