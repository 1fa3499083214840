"""Layer normalisation with a hand-written gradient, which reads each array fewer times."""

from functools import partial

import jax
import jax.numpy as jnp
from jax import lax
from jax.typing import DTypeLike
from jaxtyping import Array

from facade_jax.ops.products import materialise


@partial(jax.custom_vjp, nondiff_argnums=(3, 4))
def layer_norm(x: Array, scale: Array, bias: Array, epsilon: float, dtype: DTypeLike) -> Array:
    """Normalises the last axis of a float32 array, and rounds the result to `dtype`."""
    return _forward(x, scale, bias, epsilon, dtype)[0]


def _forward(
    x: Array, scale: Array, bias: Array, epsilon: float, dtype: DTypeLike
) -> tuple[Array, tuple[Array, ...]]:
    x = materialise(x)
    mean = x.mean(axis=-1, keepdims=True)
    variance = jnp.maximum(jnp.square(x).mean(axis=-1, keepdims=True) - jnp.square(mean), 0)
    factor = materialise(lax.rsqrt(variance + epsilon))
    y = (x - mean) * factor * scale + bias
    return materialise(y.astype(dtype)), (x, mean, factor, scale)


def _backward(
    epsilon: float, dtype: DTypeLike, saved: tuple[Array, ...], dy: Array
) -> tuple[Array, ...]:
    x, mean, factor, scale = saved
    tokens = tuple(range(x.ndim - 1))
    unit, dy = (x - mean) * factor, dy.astype(jnp.float32)
    dunit = dy * scale
    shift, slope = (v.mean(axis=-1, keepdims=True) for v in (dunit, dunit * unit))
    return (dunit - shift - unit * slope) * factor, (dy * unit).sum(tokens), dy.sum(tokens)


layer_norm.defvjp(_forward, _backward)
