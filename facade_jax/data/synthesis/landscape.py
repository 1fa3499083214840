"""Sky and ground with no building, which none of the public sets shows."""

import cv2
import numpy as np

from facade_jax.data.synthesis.chance import pick_colour
from facade_jax.data.synthesis.lighting import choose_light, draw_sky

GROUNDS = [(74, 112, 48), (104, 132, 58), (96, 96, 100), (150, 146, 140), (186, 164, 124)]
"""Grass twice, asphalt, paving and sand."""
NIGHT = 0.12


def render_landscape(
    rng: np.random.Generator, size: tuple[int, int], horizon: float
) -> tuple[np.ndarray, np.ndarray]:
    """A photo of (height, width), and where it shows sky. `horizon` is a row, even one outside."""
    height, width = size
    sky = draw_sky(rng, choose_light(rng), size, haze=rng.uniform(0.3, 3))
    if rng.random() < NIGHT:
        sky = cv2.convertScaleAbs(sky, alpha=rng.uniform(0.03, 0.3))
    hills = rng.uniform(0, 0.04) * height * np.abs(_fractal(rng, (1, width), roughness=0.5))
    is_sky = np.arange(height)[:, None] < horizon - hills

    texture = 1 + rng.uniform(0.01, 0.08) * _fractal(rng, size, rng.uniform(0.7, 1.2))
    ground = (texture[..., None] * pick_colour(rng, GROUNDS)).clip(0, 255).astype(np.uint8)
    return cv2.copyTo(sky, is_sky.view(np.uint8), ground), is_sky


def _fractal(rng: np.random.Generator, size: tuple[int, int], roughness: float) -> np.ndarray:
    """Noise at every scale. Each octave is `roughness` times as strong as the one before."""
    total: np.ndarray = np.zeros((1, 1), np.float32)
    for octave, cell in enumerate((128, 64, 32, 16, 8, 4, 2)):
        shape = -(-size[0] // cell), -(-size[1] // cell)
        total = cv2.resize(total, shape[::-1])
        total = total + roughness**octave * rng.standard_normal(shape, np.float32)
    return cv2.resize(total, size[::-1])
