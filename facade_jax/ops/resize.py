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
    y = (
        np.maximum(-offset, 0) * previous
        + (1 - abs(offset)) * x
        + np.maximum(offset, 0) * following
    )
    return y.reshape(*shape[:axis], -1, *shape[axis + 1 :])


def resize_grid(
    grid: Float[Array, "rows columns channels"], size: tuple[int, int]
) -> Float[Array, "new_rows new_columns channels"]:
    """Bicubic resizing as in PyTorch, which is how published position embeddings are resized."""
    if grid.shape[:2] == size:
        return grid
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
