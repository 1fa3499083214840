"""The convolution layers that every convolutional model is built from."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from facade_jax import ops

Features = Float[Array, "batch height width channels"]

PREPARED = "prepared"
"""The variable collection that holds kernels as inference uses them. It is never saved."""

FROZEN = "frozen"
"""The variable collection of pretrained kernels that training leaves as they are."""

NORM_EPSILON = 1e-5
NORM_MOMENTUM = 0.9


class Mode(NamedTuple):
    """How one call of a model computes. Nothing here changes its parameters."""

    dtype: DTypeLike = jnp.float32
    train: bool = False
    """Normalise by the batch's statistics, and update the running ones."""
    axis_name: str | None = None
    """The devices over which those statistics are shared."""


def is_prepared(module: nn.Module, name: str) -> bool:
    return module.has_variable(PREPARED, name) or module.is_mutable_collection(PREPARED)


class Conv(nn.Module):
    """A convolution followed by batch normalisation or, without it, by a bias. Returns float32."""

    features: int
    size: tuple[int, int] = (1, 1)
    stride: int = 1
    dilation: int = 1
    norm: bool = False

    @nn.compact
    def __call__(self, x: Features, mode: Mode) -> Features:
        conv = ops.Convolution(
            self.size, x.shape[-1], self.features, self.stride, self.dilation, mode.dtype
        )
        kernel = self.param("kernel", nn.initializers.xavier_uniform(), conv.kernel_shape)
        bias = self.param("bias", nn.initializers.zeros, (self.features,))
        if not self.norm:
            return self._convolve(x, kernel, conv) + bias

        scale = self.param("scale", nn.initializers.ones, (self.features,))
        mean = self.variable("batch_stats", "mean", jnp.zeros, self.features)
        variance = self.variable("batch_stats", "variance", jnp.ones, self.features)
        if not mode.train:
            # Fixed statistics fold into the kernel.
            scale = scale * jax.lax.rsqrt(variance.value + NORM_EPSILON)
            return self._convolve(x, kernel * scale, conv) + (bias - mean.value * scale)

        y, batch_mean, batch_variance = ops.batch_norm(
            ops.convolve(x, kernel, conv), scale, bias, NORM_EPSILON, mode.axis_name
        )
        mean.value += (1 - NORM_MOMENTUM) * (batch_mean - mean.value)
        variance.value += (1 - NORM_MOMENTUM) * (batch_variance - variance.value)
        return y

    def _convolve(self, x: Features, kernel: Array, conv: ops.Convolution) -> Features:
        if not is_prepared(self, "kernel"):
            return ops.convolve(x, kernel, conv)
        prepared = self.variable(PREPARED, "kernel", ops.prepare_kernel, kernel, conv)
        return ops.convolve_prepared(x, prepared.value, conv)


def pad_to_multiple(images: Features, multiple: int) -> Features:
    _, height, width, _ = images.shape
    return jnp.pad(images, ((0, 0), (0, -height % multiple), (0, -width % multiple), (0, 0)))


def activate(x: Array, mode: Mode) -> Array:
    """ReLU, stored in the compute type."""
    return ops.relu(x, mode.dtype)
