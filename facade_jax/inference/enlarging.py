"""From probabilities at the working size to labels at the photo's."""

import cv2
import numpy as np

from facade_jax.data.scaling import resize


def most_probable(probabilities: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The uint8 argmax of the probabilities once resized to (height, width).

    Classes are enlarged one by one, as bytes, so a large photo costs a few bytes a pixel.
    """
    if size[0] * size[1] <= probabilities.shape[0] * probabilities.shape[1]:
        return resize(probabilities, size).argmax(axis=-1).astype(np.uint8)
    best, labels = np.zeros(size, np.uint8), np.zeros(size, np.uint8)
    for index in np.unique(probabilities.argmax(axis=-1)):
        plane = resize(cv2.convertScaleAbs(probabilities[..., index], alpha=255), size)
        np.putmask(labels, plane >= best, index)
        np.maximum(best, plane, out=best)
    return labels
