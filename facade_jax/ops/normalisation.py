"""Batch normalisation with a hand-written gradient, which reads each array fewer times."""

from functools import partial

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array

from facade_jax.devices.sharding import mean_over_devices


def batch_norm(
    x: Array, scale: Array, bias: Array, epsilon: float, axis_name: str | None
) -> tuple[Array, Array, Array]:
    """Normalises each channel over all pixels and devices. Returns its mean and variance too."""
    rows = lax.stop_gradient(x).reshape(-1, x.shape[-1])
    mean, square = mean_over_devices((rows.mean(0), jnp.square(rows).mean(0)), axis_name)
    variance = jnp.maximum(square - jnp.square(mean), 0)
    y = _normalise(x, mean, lax.rsqrt(variance + epsilon), scale, axis_name) + bias
    return y, mean, variance


@partial(jax.custom_vjp, nondiff_argnums=(4,))
def _normalise(x: Array, mean: Array, factor: Array, scale: Array, axis_name: str | None) -> Array:
    return (x - mean) * (factor * scale)


def _forward(
    x: Array, mean: Array, factor: Array, scale: Array, axis_name: str | None
) -> tuple[Array, tuple[Array, ...]]:
    return _normalise(x, mean, factor, scale, axis_name), (x, mean, factor, scale)


def _backward(
    axis_name: str | None, saved: tuple[Array, ...], dy: Array
) -> tuple[Array, None, None, Array]:
    x, mean, factor, scale = saved
    shape = x.shape
    x, dy = x.reshape(-1, shape[-1]), dy.reshape(-1, shape[-1])
    total = dy.sum(0)
    dscale = ((dy * x).sum(0) - mean * total) * factor
    shift, slope = mean_over_devices((total / len(x), dscale / len(x)), axis_name)
    dx = (dy - shift - (x - mean) * (factor * slope)) * (factor * scale)
    return dx.reshape(shape), None, None, dscale


_normalise.defvjp(_forward, _backward)
