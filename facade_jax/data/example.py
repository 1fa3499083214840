"""One labelled photo: what every reader and the renderer produce."""

from typing import NamedTuple

import numpy as np
from PIL import Image

IGNORE = 255
"""The label, or occlusion value, of a pixel that is neither trained on nor scored."""

VISIBLE, HIDDEN = 0, 1


class Example(NamedTuple):
    photo: np.ndarray
    """uint8 (height, width, 3), RGB."""
    labels: np.ndarray
    """uint8 (height, width): indices into the dataset's classes, or IGNORE."""
    occlusion: np.ndarray | None = None
    """uint8 (height, width) of VISIBLE, HIDDEN or IGNORE; None if the dataset does not say."""


def label_counts(labels: np.ndarray) -> np.ndarray:
    """(256,): the pixels of each label, in one pass and with no copy of a large mask."""
    return np.array(Image.fromarray(labels).histogram())
