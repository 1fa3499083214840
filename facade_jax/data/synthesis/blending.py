"""Poisson blending that joins a pasted object to its photo without making a ghost of it."""

import cv2
import numpy as np

SCREENING = 0.3
"""How firmly the object keeps its own colours. The photo's reach into it is 1 / sqrt of this."""
SWEEPS = 12
_NEIGHBOURS = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.float32)


def poisson_blend(composite: np.ndarray, pasted: np.ndarray) -> np.ndarray:
    """Removes the step in colour round the bool region `pasted`, and keeps its inner gradients.

    The plain Poisson equation spreads the photo's colours through the whole object. The screened
    one, solved here by Jacobi's method, lets them fade within a few pixels.
    """
    # Twigs and lone leaves are all edge, and would vanish.
    solid = cv2.morphologyEx(pasted.view(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
    inside, outside = (cv2.merge([mask.astype(np.float32)] * 3) for mask in (solid, ~pasted))
    colours = composite.astype(np.float32)
    steps = _sum_of_neighbours(colours * outside) - colours * _sum_of_neighbours(outside)
    weights, change = inside / (4 + SCREENING), np.zeros_like(colours)
    for _ in range(SWEEPS):
        change = weights * (_sum_of_neighbours(change) + steps)
    return cv2.add(colours, change, dtype=cv2.CV_8U)


def _sum_of_neighbours(image: np.ndarray) -> np.ndarray:
    return cv2.filter2D(image, -1, _NEIGHBOURS, borderType=cv2.BORDER_REPLICATE)
