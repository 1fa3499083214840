"""Bilinear upsampling by a whole factor."""

import functools
import math

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from facade_jax.ops.products import materialise


def upsample(
    x: Float[Array, "batch height width channels"], factor: int
) -> Float[Array, "batch factor*height factor*width channels"]:
    """As `jax.image.resize`, in float32, with three multiplications a pixel and axis.

    `jax.image.resize` multiplies by a dense matrix, whose cost grows with the image's side.
    """
    x = x.astype(jnp.float32)
    return _stretch(_stretch(x, factor, 2), factor, 1) if factor > 1 else x


@functools.partial(jax.custom_vjp, nondiff_argnums=(1, 2))
def _stretch(x: Array, factor: int, axis: int) -> Array:
    lines = materialise(x).reshape(math.prod(x.shape[:axis]), x.shape[axis], 1, -1)
    previous = jnp.concatenate([lines[:, :1], lines[:, :-1]], axis=1)
    following = jnp.concatenate([lines[:, 1:], lines[:, -1:]], axis=1)
    before, own, after = _weights(factor)[..., None]
    y = materialise(before * previous + own * lines + after * following)
    return y.reshape(*x.shape[:axis], -1, *x.shape[axis + 1 :])


def _stretch_backward(factor: int, axis: int, _: None, dy: Array) -> tuple[Array]:
    # JAX's own gradient is a reduction over a short axis, which a CPU does slowly.
    lines = materialise(dy).reshape(
        math.prod(dy.shape[:axis]), dy.shape[axis] // factor, factor, -1
    )
    before, own, after = (
        materialise(functools.reduce(jnp.add, (w * lines[:, :, i] for i, w in enumerate(row) if w)))
        for row in _weights(factor)
    )
    inner = jnp.pad(before[:, 1:], ((0, 0), (0, 1), (0, 0))) + jnp.pad(
        after[:, :-1], ((0, 0), (1, 0), (0, 0))
    )
    place = np.arange(own.shape[1])[:, None]
    edges = jnp.where(place == 0, before, 0) + jnp.where(place == place[-1], after, 0)
    return (materialise(own + inner + edges).reshape(*dy.shape[:axis], -1, *dy.shape[axis + 1 :]),)


_stretch.defvjp(lambda x, *static: (_stretch(x, *static), None), _stretch_backward)


def _weights(factor: int) -> np.ndarray:
    """(3, factor): what a new pixel takes from the old one before, its own, and the one after."""
    offset = (np.arange(factor, dtype=np.float32) + 0.5) / factor - 0.5
    return np.stack([np.maximum(-offset, 0), 1 - abs(offset), np.maximum(offset, 0)])


def resize_grid(
    grid: Float[Array, "rows columns channels"], size: tuple[int, int], antialias: bool = False
) -> Float[Array, "new_rows new_columns channels"]:
    """Bicubic resizing as in PyTorch, which is how published position embeddings are resized."""
    if grid.shape[:2] == size:
        return grid
    if antialias:  # PyTorch then takes another cubic, which is JAX's.
        return jax.image.resize(grid, (*size, grid.shape[2]), "bicubic")
    rows, columns = (_cubic_matrix(grid.shape[axis], size[axis]) for axis in (0, 1))
    return jnp.einsum("ir,jc,rcd->ijd", rows, columns, grid, precision="highest")


def _cubic_matrix(old: int, new: int, a: float = -0.75) -> np.ndarray:
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    taps = np.floor(centres).astype(int)[:, None] + np.arange(-1, 3)
    d = abs(taps - centres[:, None])
    weights = np.where(d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1, a * (((d - 5) * d + 8) * d - 4))
    matrix = np.zeros((new, old), np.float32)
    np.add.at(matrix, (np.arange(new)[:, None], taps.clip(0, old - 1)), weights)
    return matrix
