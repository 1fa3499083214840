"""Max-pooling at stride 2, whose gradient XLA would otherwise scatter one value at a time."""

from functools import partial

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from facade_jax import devices
from facade_jax.devices.choices import chosen
from facade_jax.ops.products import materialise


def max_pool(x: Array, size: int) -> Array:
    """Halves an image, with unpadded 2x2 windows or with 3x3 windows padded by one."""
    if (devices.on_cpu() or chosen().by_element) and x.shape[1] % 2 == x.shape[2] % 2 == 0:
        return _max_pool(x, size)
    return nn.max_pool(x, (size, size), (2, 2), ((size - 2, size - 2),) * 2)


@partial(jax.custom_vjp, nondiff_argnums=(1,))
def _max_pool(x: Array, size: int) -> Array:
    return _forward(x, size)[0]


def _forward(x: Array, size: int) -> tuple[Array, tuple[Array, Array]]:
    batch, height, width, channels = x.shape
    across, columns = _pool_axis(x.reshape(batch * height, width, channels), size)
    y, rows = _pool_axis(across.reshape(batch, height, -1), size)
    return y.reshape(batch, height // 2, width // 2, channels), (rows, columns)


def _backward(size: int, winners: tuple[Array, Array], dy: Array) -> tuple[Array]:
    batch, height, width, channels = dy.shape
    dx = dy
    for winner in winners:
        dx = _spread_axis(dx.reshape(winner.shape), winner, size)
    return (dx.reshape(batch, 2 * height, 2 * width, channels),)


def _pool_axis(x: Array, size: int) -> tuple[Array, Array]:
    """Pools axis 1. The winner is 0 or 1 within a pair, or -1 for the pixel before it."""
    pairs = x.reshape(len(x), -1, 2, x.shape[-1])
    even, odd = pairs[:, :, 0], pairs[:, :, 1]
    y, winner = jnp.maximum(even, odd), (odd > even).astype(jnp.int8)
    if size == 3:
        before = jnp.pad(odd[:, :-1], ((0, 0), (1, 0), (0, 0)), constant_values=-jnp.inf)
        y, winner = jnp.maximum(before, y), jnp.where(before >= y, -1, winner)
    return materialise(y), materialise(winner)


def _spread_axis(dy: Array, winner: Array, size: int) -> Array:
    position = np.arange(2, dtype=np.int8)[:, None]
    dx = jnp.where(winner[:, :, None] == position, dy[:, :, None], 0)
    if size == 3:
        from_next = jnp.pad(jnp.where(winner < 0, dy, 0)[:, 1:], ((0, 0), (0, 1), (0, 0)))
        dx += jnp.where(position == 1, materialise(from_next)[:, :, None], 0)
    return materialise(dx)


_max_pool.defvjp(_forward, _backward)
