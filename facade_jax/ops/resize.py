"""Bilinear upsampling by a whole factor."""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float


def upsample(
    x: Float[Array, "batch height width channels"], factor: int
) -> Float[Array, "batch factor*height factor*width channels"]:
    """As `jax.image.resize`, in float32, with three multiplications a pixel and axis.

    `jax.image.resize` multiplies by a dense matrix, whose cost grows with the image's side.
    """
    return _stretch(_stretch(x.astype(jnp.float32), factor, axis=2), factor, axis=1)


def _stretch(x: Array, factor: int, axis: int) -> Array:
    shape = x.shape
    x = x.reshape(int(np.prod(shape[:axis])), shape[axis], 1, -1)
    previous = jnp.concatenate([x[:, :1], x[:, :-1]], axis=1)
    following = jnp.concatenate([x[:, 1:], x[:, -1:]], axis=1)
    offset = ((np.arange(factor, dtype=np.float32) + 0.5) / factor - 0.5)[:, None]
    y = np.maximum(-offset, 0) * previous + (1 - abs(offset)) * x + np.maximum(offset, 0) * following
    return y.reshape(*shape[:axis], -1, *shape[axis + 1 :])
