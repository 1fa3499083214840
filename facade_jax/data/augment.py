"""The RPCNet paper's random scale, flip and crop, with optional colour jitter and occluders."""

from dataclasses import dataclass

import cv2
import numpy as np

from facade_jax.data.example import IGNORE, Example
from facade_jax.data.occluders import occlusion_or_unknown, paste_occluders
from facade_jax.data.scaling import resize_mask
from facade_jax.data.synthesis.compositing import resample
from facade_jax.errors import FacadeError

LUMA = np.array([0.299, 0.587, 0.114])


@dataclass(frozen=True)
class Augmentation:
    crop: tuple[int, int]
    """Height and width of the result."""
    scale: tuple[float, float] = (0.5, 2.0)
    """The range that the photo's magnification is drawn from, uniformly."""
    flip: bool = True
    colour: float = 0.0
    """From 0 to 1: brightness, contrast and saturation each change by up to this share."""
    occluder_probability: float = 0.0

    def __post_init__(self) -> None:
        if len(self.crop) != 2 or min(self.crop) < 1:
            raise FacadeError(f"crop must be a positive height and width, not {self.crop}")
        if len(self.scale) != 2 or not 0 < self.scale[0] <= self.scale[1]:
            raise FacadeError(f"scale must be a positive range, lowest first, not {self.scale}")
        for name in ("colour", "occluder_probability"):
            if not 0 <= getattr(self, name) <= 1:
                raise FacadeError(f"{name} must be from 0 to 1, not {getattr(self, name)}")


def augment(example: Example, settings: Augmentation, rng: np.random.Generator) -> Example:
    """A random crop, always with an occlusion mask. The input is not changed."""
    piece = _scaled_piece(example, settings.crop, rng.uniform(*settings.scale), rng)
    if settings.flip and rng.random() < 0.5:
        mirrored = piece.photo, piece.labels, occlusion_or_unknown(piece)
        piece = Example(*(cv2.flip(layer, 1) for layer in mirrored))
    # Before padding, so that occluders land on the facade, and before the jitter, so that
    # their colour does not give them away.
    if rng.random() < settings.occluder_probability:
        piece = paste_occluders(piece, rng)
    if settings.colour:
        piece = piece._replace(photo=_jitter_colour(piece.photo, settings.colour, rng))
    return _pad(piece, settings.crop, rng)


def _scaled_piece(
    example: Example, crop: tuple[int, int], scale: float, rng: np.random.Generator
) -> Example:
    """A random part of the scaled example, no larger than the crop. Only that part is resampled."""
    rows, height = _choose_span(example.photo.shape[0], crop[0], scale, rng)
    columns, width = _choose_span(example.photo.shape[1], crop[1], scale, rng)
    size, occlusion = (height, width), example.occlusion
    return Example(
        resample(example.photo[rows, columns], size),
        resize_mask(example.labels[rows, columns], size),
        None if occlusion is None else resize_mask(occlusion[rows, columns], size),
    )


def _choose_span(side: int, crop: int, scale: float, rng: np.random.Generator) -> tuple[slice, int]:
    """Along one axis: the photo's pixels to take, and how many they become."""
    taken = min(side, max(1, round(crop / scale)))
    start = int(rng.integers(side - taken + 1))
    return slice(start, start + taken), min(crop, max(1, round(side * scale)))


def _jitter_colour(photo: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    """Brightness, contrast, saturation and white balance, as one affine map of the colours."""
    brightness, contrast, saturation = 1 + strength * rng.uniform(-1, 1, 3)
    gains = brightness * (1 + strength * rng.uniform(-0.2, 0.2, (3, 1)))
    mixing = contrast * (saturation * np.eye(3) + (1 - saturation) * LUMA)
    offset = np.full((3, 1), (1 - contrast) * (LUMA @ cv2.mean(photo)[:3]))
    return cv2.transform(photo, gains * np.hstack([mixing, offset]))


def _pad(piece: Example, crop: tuple[int, int], rng: np.random.Generator) -> Example:
    spare_rows, spare_columns = crop[0] - piece.photo.shape[0], crop[1] - piece.photo.shape[1]
    top, left = int(rng.integers(spare_rows + 1)), int(rng.integers(spare_columns + 1))
    margins = top, spare_rows - top, left, spare_columns - left
    labels, occlusion = (
        cv2.copyMakeBorder(mask, *margins, cv2.BORDER_CONSTANT, value=(IGNORE,))
        for mask in (piece.labels, occlusion_or_unknown(piece))
    )
    photo = cv2.copyMakeBorder(piece.photo, *margins, cv2.BORDER_REFLECT_101)
    return Example(photo, labels, occlusion)
