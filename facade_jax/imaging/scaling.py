"""The size at which a model sees a photo, in training and in inference alike."""

import math

import cv2
import numpy as np

from facade_jax.errors import FacadeError

MAX_ENLARGEMENT = 4
THIN, THIN_LENGTH = 128, 4096
"""A strip that is thinner shows less, and is enlarged by less once it is this long."""
MAX_ASPECT = 4
"""A photo taller than this many widths is scaled by its width, so that it keeps some."""
MAX_WORKING_PIXELS = 8_000_000
WORTH_HALVING = 1_000_000
"""In pixels."""
STRIP = 8
"""An image that is this many times as long as it is broad is a strip."""
STRIDE = 0.75
"""The usual step between tiles, as a share of one."""
MAX_STRETCH = 1.8
"""A 16:9 photo still fills one square tile."""


def working_size(shape: tuple[int, ...], heights: tuple[int, int]) -> tuple[int, int]:
    """The (height, width) nearest to `shape` whose height lies in the range `heights`."""
    height, width = shape[:2]
    measure = min(height, MAX_ASPECT * width)
    scale = min(max(measure, heights[0]), heights[1]) / measure
    useful = max(MAX_ENLARGEMENT * min(height, width) / THIN, THIN_LENGTH / max(height, width), 1)
    scale = min(scale, MAX_ENLARGEMENT, useful, math.sqrt(MAX_WORKING_PIXELS / (height * width)))
    return scaled_size(shape, scale)


def stretched_size(
    shape: tuple[int, ...], tile: tuple[int, int], across: int = 1
) -> tuple[int, int]:
    """A size that fills whole tiles: `across` of them one way, and as few as can be the other."""
    if max(shape[:2]) > STRIP * min(shape[:2]):
        return working_size(shape, (across * tile[0], across * tile[0]))
    in_tiles = np.divide(shape[:2], tile)
    least = in_tiles / in_tiles.min() * (1 + STRIDE * (across - 1)) / MAX_STRETCH
    steps = np.ceil((least - 1) / STRIDE).clip(across - 1)
    height, width = tile + steps * np.floor(np.multiply(tile, STRIDE))
    return int(height), int(width)


def check_shape(
    what: str, array: np.ndarray | None, shape: tuple[int, ...], of: str = "the photo"
) -> None:
    """An array that is None is not checked."""
    if array is not None and (own := np.shape(array)) != shape:
        raise FacadeError(f"the {what}'s shape is {own}, but that of {of} is {shape}")


def scaled_size(shape: tuple[int, ...], scale: float) -> tuple[int, int]:
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def size_within(shape: tuple[int, ...], longest: int, most: float = 1) -> tuple[int, int]:
    """The size whose longer side is `longest`, unless that takes a scale above `most`."""
    return scaled_size(shape, min(most, longest / max(shape[:2])))


def resize(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A photo or a map of probabilities at (height, width), without aliasing."""
    if image.shape[:2] == size:
        return image
    shrinking = size[0] * size[1] < image.shape[0] * image.shape[1]
    if shrinking and image.dtype == np.uint8:
        resized = cv2.resize(halved(image, size), size[::-1], interpolation=cv2.INTER_AREA)
    else:
        resized = cv2.resize(image, size[::-1], interpolation=cv2.INTER_LINEAR)
    return resized.reshape(*size, *image.shape[2:])


def halved(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A large image on its way down to `size`. Halving is ten times quicker than other ratios."""
    height, width = image.shape[:2]
    if height * width <= WORTH_HALVING or height < 2 * size[0] or width < 2 * size[1]:
        return image
    # Halving an odd side skips a few pixels, which a photo can spare and a thin mask cannot.
    if image.ndim == 2 and (height % 2 or width % 2):
        return image
    return halved(cv2.resize(image, ((width + 1) // 2, (height + 1) // 2)), size)


def resample(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Resizes to (height, width) with little aliasing, quickly enough for every training crop."""
    shrink = max(image.shape[0] / size[0], image.shape[1] / size[1])
    if shrink >= 2:
        return cv2.resize(image, size[::-1], interpolation=cv2.INTER_AREA)
    if shrink > 1.2:
        # About as smooth as INTER_AREA, which is several times slower at fractional ratios.
        image = cv2.GaussianBlur(image, (3, 3), np.sqrt((shrink**2 - 1) / 5))
    return cv2.resize(image, size[::-1], interpolation=cv2.INTER_LINEAR)


def resize_mask(mask: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    if mask.dtype == bool:
        return resize_mask(mask.view(np.uint8), size).view(bool)
    # Plain INTER_NEAREST samples pixel corners, which shifts a mask against its photo.
    return cv2.resize(mask, size[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
