"""The convolution layers that every convolutional model is built from."""

from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from facade_jax import ops

Features = Float[Array, "batch height width channels"]
Weights = tuple[Array, Any]
"""A kernel and a bias."""

PREPARED = "prepared"
"""The variable collection that holds a layer's weights as inference uses them. It is never saved.
A layer that finds its own there reads no other variable."""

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


def prepared(module: nn.Module, prepare: Callable[[], Weights]) -> Weights | None:
    """The layer's prepared weights, which are made if the call may add them."""
    if module.has_variable(PREPARED, "weights") or module.is_mutable_collection(PREPARED):
        return module.variable(PREPARED, "weights", prepare).value
    return None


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

        def prepare() -> Weights:
            kernel, bias = self._folded_weights(conv)
            return ops.prepare_kernel(kernel, conv), bias

        if weights := prepared(self, prepare):
            return ops.convolve_prepared(x, weights[0], conv, weights[1])
        if not (self.norm and mode.train):
            kernel, bias = self._folded_weights(conv)
            return ops.convolve(x, kernel, conv, bias)

        (kernel, bias), (scale, mean, variance) = self._weights(conv), self._norm()
        y, batch_mean, batch_variance = ops.batch_norm(
            ops.convolve(x, kernel, conv), scale, bias, NORM_EPSILON, mode.axis_name
        )
        mean.value += (1 - NORM_MOMENTUM) * (batch_mean - mean.value)
        variance.value += (1 - NORM_MOMENTUM) * (batch_variance - variance.value)
        return y

    @nn.nowrap
    def _weights(self, conv: ops.Convolution) -> Weights:
        kernel = self.param("kernel", nn.initializers.xavier_uniform(), conv.kernel_shape)
        return kernel, self.param("bias", nn.initializers.zeros, (self.features,))

    @nn.nowrap
    def _norm(self) -> tuple[Array, nn.Variable, nn.Variable]:
        return (
            self.param("scale", nn.initializers.ones, (self.features,)),
            self.variable("batch_stats", "mean", jnp.zeros, self.features),
            self.variable("batch_stats", "variance", jnp.ones, self.features),
        )

    @nn.nowrap
    def _folded_weights(self, conv: ops.Convolution) -> Weights:
        """With any normalisation by the running statistics folded in."""
        kernel, bias = self._weights(conv)
        if not self.norm:
            return kernel, bias
        scale, mean, variance = self._norm()
        scale = scale * jax.lax.rsqrt(variance.value + NORM_EPSILON)
        return kernel * scale, bias - mean.value * scale


def pad_to_multiple(images: Features, multiple: int) -> Features:
    _, height, width, _ = images.shape
    return jnp.pad(images, ((0, 0), (0, -height % multiple), (0, -width % multiple), (0, 0)))


def activate(x: Array, mode: Mode) -> Array:
    """ReLU, stored in the compute type."""
    return ops.relu(x, mode.dtype)
