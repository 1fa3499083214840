"""The static description of a convolution, and its plain form."""

from typing import NamedTuple

import jax.numpy as jnp
from jax import lax
from jax.typing import DTypeLike
from jaxtyping import Array

LAYOUT = ("NHWC", "HWIO", "NHWC")


class Convolution(NamedTuple):
    """An odd kernel with symmetric zero padding, which is PyTorch's and cuDNN's fast case."""

    size: tuple[int, int]
    inputs: int
    outputs: int
    stride: int = 1
    dilation: int = 1
    dtype: DTypeLike = jnp.float32

    @property
    def kernel_shape(self) -> tuple[int, int, int, int]:
        return (*self.size, self.inputs, self.outputs)

    @property
    def padding(self) -> list[tuple[int, int]]:
        return [(side // 2 * self.dilation,) * 2 for side in self.size]

    def output_size(self, x: Array) -> tuple[int, int]:
        return -(-x.shape[1] // self.stride), -(-x.shape[2] // self.stride)


def plain_convolution(
    x: Array, kernel: Array, conv: Convolution, bias: Array | None = None
) -> Array:
    y = lax.conv_general_dilated(
        x.astype(kernel.dtype),
        kernel,
        window_strides=(conv.stride,) * 2,
        padding=conv.padding,
        rhs_dilation=(conv.dilation,) * 2,
        dimension_numbers=LAYOUT,
    )
    return y.astype(jnp.float32) if bias is None else y + bias.astype(y.dtype)
