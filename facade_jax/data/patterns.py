"""What the completion network looks at: a picture of the windows, the balconies and the hole."""

import cv2
import numpy as np


def pattern_picture(channels: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """uint8 RGB: red for visible windows (channel 1), green for balconies (2), blue if hidden."""
    planes = (channels == 1) & ~hidden, (channels == 2) & ~hidden, hidden
    return cv2.merge([plane.view(np.uint8) * 255 for plane in planes])
