"""Test-time augmentation: the scales and flips whose results are averaged."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np

from facade_jax.errors import FacadeError
from facade_jax.imaging.scaling import STRIDE, resize, scaled_size
from facade_jax.inference.tiling import Tiling, band_for, packed
from facade_jax.profiling import stage


@dataclasses.dataclass(frozen=True)
class Passes:
    """Test-time augmentation: each scale, and its mirror image with `flip`, is one pass."""

    scales: tuple[float, ...] = (1.0,)
    """Each is a multiple of the model's working size."""
    flip: bool = False
    """Whether each scale is also parsed as a mirror image."""
    stride: float = STRIDE
    """The step between tiles, as a share of the tile."""

    def __post_init__(self) -> None:
        if (
            not np.ndim(self.scales)
            or not len(self.scales)
            or not all(0 < scale <= 4 for scale in self.scales)
        ):
            raise FacadeError(
                f"scales must be a list, each above 0 and at most 4, not {self.scales}"
            )
        if not 0.1 <= self.stride <= 1:
            raise FacadeError(f"stride is a share of the tile, from 0.1 to 1, not {self.stride}")

    def __str__(self) -> str:
        scales = ", ".join(f"{scale:g}" for scale in self.scales)
        return f"scale {scales}{' and a flip' if self.flip else ''}, stride {self.stride:.2g}"


MULTI_SCALE = Passes((0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0), flip=True, stride=1 / 3)
"""The RPCNet paper's protocol: tiles of 512 are 170 apart."""


def averaged(
    network: Callable[[Iterable[np.ndarray]], Iterator[np.ndarray]],
    photo: np.ndarray,
    size: tuple[int, int],
    tile: tuple[int, int],
    passes: Passes,
) -> np.ndarray:
    """float32 (channels, *size): the mean probabilities of the photo's scaled and flipped copies.

    `network` turns each tile into planes of 255ths. It gets all the passes as one stream, so
    that a small scale does not leave a batch part empty.
    """
    band = band_for(scaled_size(size, max(passes.scales)), tile)
    tilings = [Tiling(scaled_size(size, scale), band, passes.stride) for scale in passes.scales]

    def tiles() -> Iterator[np.ndarray]:
        for tiling in tilings:
            with stage("resize"):
                scaled = resize(photo, tiling.size)
            yield from tiling.cut(scaled)
            if passes.flip:
                yield from tiling.cut(cv2.flip(scaled, 1))

    outputs = network(tiles()) if band == tile else packed(network, tiles(), band, tile)

    def at_scale(tiling: Tiling) -> np.ndarray:
        planes = tiling.blend(outputs)
        if passes.flip:
            for plane, mirrored in zip(planes, tiling.blend(outputs), strict=True):
                plane += cv2.flip(mirrored, 1)
        return planes if tiling.size == size else np.stack([resize(x, size) for x in planes])

    total = at_scale(tilings[0])
    for tiling in tilings[1:]:
        total += at_scale(tiling)
    total /= 255 * len(tilings) * (2 if passes.flip else 1)
    return total
