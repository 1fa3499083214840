"""What the completion network looks at: a picture of the windows, the balconies and the hole."""

import cv2
import numpy as np

from facade_jax.data.example import HIDDEN, Example
from facade_jax.data.occluders import occlusion_or_unknown


def pattern_picture(channels: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """uint8 RGB: red for visible windows (channel 1), green for balconies (2), blue if hidden."""
    planes = (channels == 1) & ~hidden, (channels == 2) & ~hidden, hidden
    return cv2.merge([plane.view(np.uint8) * 255 for plane in planes])


def as_pattern(crop: Example, rng: np.random.Generator, table: np.ndarray) -> Example:
    """The crop as an exercise in completion. `table` gives each label's channel."""
    # A predicted mask covers a whole crown, with the gaps between its leaves.
    gap = 1 + 2 * rng.integers(5)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(gap),) * 2)
    hidden = cv2.morphologyEx(
        np.equal(occlusion_or_unknown(crop), HIDDEN).view(np.uint8), cv2.MORPH_CLOSE, disc
    )
    channels = table.take(crop.labels)
    return Example(pattern_picture(channels, hidden.view(bool)), channels, hidden)
