"""Test-time augmentation: the scales and flips whose results are averaged."""

import dataclasses
from collections.abc import Callable

import numpy as np

from facade_jax.data.scaling import resize, scaled_size
from facade_jax.errors import FacadeError


@dataclasses.dataclass(frozen=True)
class Passes:
    scales: tuple[float, ...] = (1.0,)
    """Of the model's working size."""
    flip: bool = False
    stride: float = 0.75
    """Between windows, as a share of the window."""

    def __post_init__(self) -> None:
        if not self.scales or not all(0 < scale <= 4 for scale in self.scales):
            raise FacadeError(f"scales must be above 0 and at most 4, not {self.scales}")
        if not 0.1 <= self.stride <= 1:
            raise FacadeError(f"stride is a share of the window, from 0.1 to 1, not {self.stride}")

    def __str__(self) -> str:
        scales = ", ".join(f"{scale:g}" for scale in self.scales)
        return f"scale {scales}{' and a flip' if self.flip else ''}, stride {self.stride:.2g}"


MULTI_SCALE = Passes((0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0), flip=True, stride=1 / 3)
"""The RPCNet paper's protocol: windows of 512 are 170 apart."""


def averaged(
    predict: Callable[[np.ndarray], np.ndarray],
    photo: np.ndarray,
    size: tuple[int, int],
    passes: Passes,
) -> np.ndarray:
    """The mean, at `size`, of `predict` on each scaled and flipped copy of the photo."""
    directions = (1, -1) if passes.flip else (1,)
    total = np.zeros((), np.float32)
    for scale in passes.scales:
        scaled = resize(photo, scaled_size(size, scale))
        for direction in directions:
            total = total + resize(predict(scaled[:, ::direction])[:, ::direction], size)
    total /= len(passes.scales) * len(directions)
    return total
