"""The weather and the hour: the sky, the shadows, and the light that falls on the street."""

from dataclasses import dataclass

import cv2
import numpy as np

from facade_jax.data.synthesis.canvas import CLASSES, Canvas, Rect, Rgb
from facade_jax.data.synthesis.chance import pick


@dataclass(frozen=True)
class Light:
    tint: Rgb
    zenith: Rgb
    horizon: Rgb
    cloud: Rgb
    shadow: float
    """The share of the light that is left in shadow."""
    slant: float = 0.0
    """How far a shadow moves to the right for each metre that it falls."""
    lamps: float = 0.0
    """The share of rooms that are lit."""


def choose_light(rng: np.random.Generator) -> Light:
    slant = rng.uniform(-0.9, 0.9)
    sun = Light((1.06, 1.02, 0.96), (92, 146, 216), (178, 206, 236), (250, 250, 252), 0.56, slant)
    overcast = Light((0.93, 0.94, 0.97), (196, 206, 220), (232, 236, 240), (248, 248, 250), 0.72)
    dusk = Light((0.84, 0.71, 0.66), (78, 96, 152), (238, 180, 146), (206, 158, 160), 0.7, 0, 0.3)
    return pick(rng, [sun, sun, sun, overcast, overcast, dusk])


def cast_shadow(canvas: Canvas, ledge: Rect, depth: float, light: Light) -> None:
    """Darkens the wall under something that juts out by `depth`, most deeply right below it."""
    for drop in (depth, depth / 2):
        shift = drop * light.slant / 2
        below = Rect(ledge.left + shift, ledge.bottom - drop, ledge.right + shift, ledge.bottom)
        canvas.shade(below, light.shadow**0.6)


def illuminate(canvas: Canvas, rng: np.random.Generator, light: Light) -> None:
    """Lights and weathers all that has been painted, then puts the sky behind it."""
    size = canvas.photo.shape[1::-1]
    across, down = np.meshgrid(*[np.linspace(-0.5, 0.5, 96, dtype=np.float32)] * 2)
    brightness = 1 - rng.uniform(0.08, 0.3) * down + rng.uniform(-0.15, 0.15) * across
    stains = 0.03 * _noise(rng, 7, 7) + 0.018 * _noise(rng, 10, 70) + 0.014 * _noise(rng, 96, 96)
    gain = (brightness + stains)[..., None] * light.tint
    if light.slant and rng.random() < 0.4:
        # The houses across the street keep the sun off the lower floors.
        edge = down - rng.uniform(0, 0.3) - 0.4 * light.slant * across
        gain *= 1 - np.clip(edge * 50, 0, 1)[..., None] * (0.36, 0.32, 0.22)
    gain = cv2.resize((gain * 128).astype(np.uint8), size)
    cv2.multiply(canvas.photo, gain, canvas.photo, 1 / 128)

    sky = draw_sky(rng, light, size[::-1])
    cv2.copyTo(sky, (canvas.labels == CLASSES.index("sky")).view(np.uint8), canvas.photo)


def draw_sky(
    rng: np.random.Generator, light: Light, size: tuple[int, ...], haze: float = 3
) -> np.ndarray:
    """The horizon's colour is reached at 1 / `haze` of the height."""
    lowness = np.clip(np.linspace(0, haze, 96, dtype=np.float32), 0, 1)[:, None, None]
    clear = (1 - lowness) * light.zenith + lowness * light.horizon
    billows = _noise(rng, 12, 5) + 0.5 * _noise(rng, 30, 14) + 0.2 * _noise(rng, 70, 40)
    cover = np.clip(0.4 * billows + rng.uniform(-0.2, 0.5), 0, 1)[..., None]
    return cv2.resize(((1 - cover) * clear + cover * light.cloud).astype(np.uint8), size[::-1])


def _noise(rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    coarse = rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(coarse, (96, 96), interpolation=cv2.INTER_CUBIC)
