"""One labelled photo: what every reader and the renderer produce."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from facade_jax.imaging.scaling import resize, resize_mask

VISIBLE, HIDDEN = 0, 1


class Example(NamedTuple):
    photo: np.ndarray
    """uint8 (height, width, 3), RGB."""
    labels: np.ndarray
    """uint8 (height, width): indices into the dataset's classes, or IGNORE."""
    occlusion: np.ndarray | None = None
    """uint8 (height, width) of VISIBLE, HIDDEN or IGNORE; None if the dataset does not say."""

    def resized(self, size: tuple[int, int]) -> "Example":
        occlusion = None if self.occlusion is None else resize_mask(self.occlusion, size)
        return Example(resize(self.photo, size), resize_mask(self.labels, size), occlusion)


def label_counts(labels: np.ndarray) -> np.ndarray:
    """(256,): the pixels of each label, in one pass and with no copy of a large mask."""
    return np.array(Image.fromarray(labels).histogram())
