"""The RPCNet paper's random scale, flip and crop, with optional warps, light and occluders."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import cv2
import numpy as np

from facade_jax.data.example import Example
from facade_jax.data.occluders import (
    CutoutSource,
    hide_share,
    occlusion_or_unknown,
    paste_occluders,
    procedural_tree,
)
from facade_jax.data.synthesis.scenery import in_scenery
from facade_jax.errors import FacadeError
from facade_jax.imaging.scaling import resample, resize_mask
from facade_jax.vocabulary import IGNORE

LUMA = np.array([0.299, 0.587, 0.114])
CROP_TRIES = 5
ALREADY_DARK = 80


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
    hidden_share: tuple[float, float] = (0.0, 0.0)
    """If set, occluders are blended in until they hide a share of the facade in this range."""
    stretch: float = 0.0
    """From 0 to 1: the width changes against the height by up to this share."""
    oblique_probability: float = 0.0
    """Of seeing the crop from a random side."""
    dusk_probability: float = 0.0
    """Of a darker, tinted, softer and noisier photo."""
    worn_probability: float = 0.0
    """Of a grey photo, and likewise of a dim one and of a blurred one."""
    scenery_probability: float = 0.0
    """Of a rendered landscape round the facade, or in its place."""
    min_labelled: float = 0.0
    """A crop with a smaller share of labelled pixels is drawn again, a few times."""

    def __post_init__(self) -> None:
        if len(self.crop) != 2 or min(self.crop) < 1:
            raise FacadeError(f"crop must be a positive height and width, not {self.crop}")
        if len(self.scale) != 2 or not 0 < self.scale[0] <= self.scale[1]:
            raise FacadeError(f"scale must be a positive range, lowest first, not {self.scale}")
        if len(self.hidden_share) != 2 or not 0 <= self.hidden_share[0] <= self.hidden_share[1] < 1:
            raise FacadeError(f"hidden_share must be a range from 0 to 1, not {self.hidden_share}")
        for name in (field.name for field in fields(self) if field.type is float):
            if not 0 <= getattr(self, name) <= 1:
                raise FacadeError(f"{name} must be from 0 to 1, not {getattr(self, name)}")


def augment(
    example: Example,
    settings: Augmentation,
    rng: np.random.Generator,
    cutouts: CutoutSource = procedural_tree,
    classes: Sequence[str] = (),
    blend: bool = True,
) -> Example:
    """A random crop, always with an occlusion mask. The input is not changed."""
    for _ in range(CROP_TRIES):
        scale = rng.uniform(*settings.scale)
        # A setting that is off draws no number, so that it leaves a run's batches as they are.
        wider = (1 + settings.stretch) ** rng.uniform(-1, 1) if settings.stretch else 1
        piece = _scaled_piece(example, settings.crop, (scale, scale * wider), rng)
        if np.mean(piece.labels[::8, ::8] != IGNORE) >= settings.min_labelled:
            break
    if settings.scenery_probability and rng.random() < settings.scenery_probability:
        piece = in_scenery(piece, classes, rng, cutouts)
    if settings.oblique_probability and rng.random() < settings.oblique_probability:
        piece = _seen_obliquely(piece, rng)
    if settings.flip and rng.random() < 0.5:
        mirrored = piece.photo, piece.labels, occlusion_or_unknown(piece)
        piece = Example(*(cv2.flip(layer, 1) for layer in mirrored))
    # Before padding, so that occluders land on the facade, and before the jitter, so that
    # their colour does not give them away.
    if rng.random() < settings.occluder_probability:
        if any(settings.hidden_share):
            piece, _ = hide_share(piece, classes, rng, cutouts, settings.hidden_share, blend)
        else:
            piece = paste_occluders(piece, rng, cutouts)
    if settings.colour:
        piece = piece._replace(photo=_jitter_colour(piece.photo, settings.colour, rng))
    if settings.dusk_probability and rng.random() < settings.dusk_probability:
        piece = piece._replace(photo=_at_dusk(piece.photo, rng))
    if settings.worn_probability:
        piece = piece._replace(photo=_worn(piece.photo, settings.worn_probability, rng))
    return _pad(piece, settings.crop, rng)


def _scaled_piece(
    example: Example, crop: tuple[int, int], scales: tuple[float, float], rng: np.random.Generator
) -> Example:
    """A random part of the scaled example, no larger than the crop. Only that part is resampled."""
    rows, height = _choose_span(example.photo.shape[0], crop[0], scales[0], rng)
    columns, width = _choose_span(example.photo.shape[1], crop[1], scales[1], rng)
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


def _seen_obliquely(piece: Example, rng: np.random.Generator) -> Example:
    """Floors slope and converge, and uprights lean together, as they do from the pavement."""
    height, width = piece.labels.shape
    centre = np.array([[1, 0, width / 2], [0, 1, height / 2], [0, 0, 1]])
    lean, slope, sideways = rng.uniform(-1, 1, 3) * (0.1, 0.45, 0.5 / height)
    view = np.array([[1, lean, 0], [slope, 1, 0], [sideways, rng.uniform(-0.45, 0.05) / height, 1]])
    matrix = centre @ view @ np.linalg.inv(centre)
    photo = cv2.warpPerspective(piece.photo, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
    masks = (
        cv2.warpPerspective(
            mask, matrix, (width, height), flags=cv2.INTER_NEAREST, borderValue=(IGNORE,)
        )
        for mask in (piece.labels, occlusion_or_unknown(piece))
    )
    return Example(photo, *masks)


def _at_dusk(photo: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if LUMA @ cv2.mean(photo)[:3] < ALREADY_DARK:
        return photo
    gains = rng.uniform(0.45, 1) * (1 + rng.uniform(-0.15, 0.3) * np.array([1, 0, -1]))
    curves = 255 * np.linspace(0, 1, 256)[:, None, None] ** rng.uniform(0.9, 1.6) * gains
    soft = cv2.GaussianBlur(
        cv2.LUT(photo, curves.astype(np.float32)), (5, 5), rng.uniform(0.2, 1.2)
    )
    noise = rng.uniform(0, 5) * rng.standard_normal((*photo.shape[:2], 1), np.float32)
    return (soft + noise).clip(0, 255).astype(np.uint8)


def _worn(photo: np.ndarray, probability: float, rng: np.random.Generator) -> np.ndarray:
    is_grey, is_dim, is_blurred = rng.random(3) < probability
    if is_grey:
        photo = cv2.transform(photo, np.tile(LUMA, (3, 1)))
    if is_dim and LUMA @ cv2.mean(photo)[:3] >= ALREADY_DARK:
        photo = cv2.convertScaleAbs(photo, alpha=rng.uniform(0.25, 0.6))
    return cv2.GaussianBlur(photo, (0, 0), rng.uniform(0.8, 2.5)) if is_blurred else photo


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
