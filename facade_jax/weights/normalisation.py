"""How bytes become a network's input. Each set of pretrained weights has its own."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Array


class Normalisation(NamedTuple):
    """Of RGB values from 0 to 1. The default is ImageNet's."""

    mean: tuple[float, ...] = (0.485, 0.456, 0.406)
    deviation: tuple[float, ...] = (0.229, 0.224, 0.225)

    def __call__(self, photos: Array) -> Array:
        mean, deviation = (255 * np.array(values, np.float32) for values in self)
        return (photos - mean) / deviation

    def undo(self, images: Array) -> np.ndarray:
        photos = 255 * (np.asarray(images) * self.deviation + self.mean)
        return photos.round().clip(0, 255).astype(np.uint8)
