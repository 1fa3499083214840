"""A mask that a person has drawn, to mark what is to be removed from a photo."""

from pathlib import Path

import numpy as np
from PIL import Image

from facade_jax.errors import FacadeError
from facade_jax.imaging.image_files import open_image
from facade_jax.imaging.masks.files import read_hidden
from facade_jax.progress import warn

FLAT_SHARE = 0.75
"""Of a mask's pixels have one of its three commonest colours."""
MOST_MARKED = 0.85
_ADVICE = "draw in white on black, or on an empty transparent layer"


def read_drawn_mask(path: Path, photo_shape: tuple[int, ...]) -> np.ndarray:
    """Refuses one that cannot be what the user meant."""
    marked = read_hidden(path, photo_shape)
    with open_image(path) as image:
        sample = np.asarray(image.resize((64, 64), Image.Resampling.NEAREST).convert("RGBA"))
    colours = (sample[..., :3] // 32 * (sample[..., 3:] > 0)).reshape(-1, 3)
    if np.sort(np.unique(colours, axis=0, return_counts=True)[1])[-3:].sum() < FLAT_SHARE * 64**2:
        raise FacadeError(f"{path}: looks like a photo, and not like a mask; {_ADVICE}")
    if (share := np.count_nonzero(marked) / marked.size) > MOST_MARKED:
        raise FacadeError(
            f"{path}: marks {share:.0%} of the photo, so it may be inverted; {_ADVICE}"
        )
    if not share:
        warn(f"{path}: marks nothing, so its photo stays as it is")
    return marked
