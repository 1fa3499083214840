"""Activations that store their result once, in the compute type."""

from functools import partial

import jax
import jax.numpy as jnp
from jax import lax
from jax.typing import DTypeLike
from jaxtyping import Array, UInt8

from facade_jax import devices
from facade_jax.ops.products import materialise


def relu(x: Array, dtype: DTypeLike) -> Array:
    """max(x, 0) of a float32 array, rounded to `dtype`."""
    if not devices.on_cpu():
        return jax.nn.relu(x).astype(dtype)
    return _relu(x, dtype)


@partial(jax.custom_vjp, nondiff_argnums=(1,))
def _relu(x: Array, dtype: DTypeLike) -> Array:
    return materialise(jnp.maximum(x, 0).astype(dtype))


def _forward(x: Array, dtype: DTypeLike) -> tuple[Array, Array]:
    y = _relu(x, dtype)
    return y, y


def _backward(dtype: DTypeLike, y: Array, dy: Array) -> tuple[Array]:
    return (materialise(jnp.where(y > 0, dy, 0).astype(jnp.float32)),)


_relu.defvjp(_forward, _backward)


def gelu(x: Array, dtype: DTypeLike) -> Array:
    """The exact GELU of a float32 array, rounded to `dtype`."""
    # `jax.nn.gelu` goes through erfc, which a CPU computes several times more slowly than erf.
    return materialise((0.5 * x * (1 + lax.erf(x * 0.5**0.5))).astype(dtype))


def byte_planes(probabilities: Array) -> UInt8[Array, "batch channels height width"]:
    """In 255ths, with the channels moved from last to second."""
    return jnp.moveaxis(materialise((255 * probabilities + 0.5).astype(jnp.uint8)), -1, 1)
