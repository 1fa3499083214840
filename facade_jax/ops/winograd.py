"""A 3x3 convolution as 16 matrix products: Winograd's F(2x2, 3x3).

It needs 4 multiplications a pixel for the direct form's 9. Larger tiles save more, but their
transforms cost as much on a CPU and lose too many of bfloat16's bits.

A dilated convolution is a plain one on each of dilation² interleaved grids. Splitting an axis
as (tile, pixel in tile, grid) separates those grids without moving any data.
"""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from facade_jax.ops.geometry import Convolution
from facade_jax.ops.products import materialise, product, product_over_rows

INPUT = np.array([[1, 0, -1, 0], [0, 1, 1, 0], [0, -1, 1, 0], [0, 1, 0, -1]], np.float32)
KERNEL = np.array([[1, 0, 0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0, 0, 1]], np.float32)
OUTPUT = np.array([[1, 1, 1, 0], [0, 1, -1, -1]], np.float32)


def prepare(kernel: Array, conv: Convolution) -> Array:
    return _mix_leading(KERNEL, kernel).astype(conv.dtype).reshape(16, conv.inputs, conv.outputs)


def apply(x: Array, prepared: Array, conv: Convolution) -> Array:
    batch, height, width, _ = x.shape
    rows, columns = _tile_counts(x, conv.dilation)
    products = product(_transform_input(x, conv), prepared)
    products = products.reshape(4, 4, batch * rows, 1, conv.dilation, columns, 1, -1)
    across = _mix(OUTPUT, [products[:, column] for column in range(4)], axis=-2)
    y = _mix(OUTPUT, list(across), axis=-5)
    span = 2 * conv.dilation
    return materialise(y).reshape(batch, rows * span, columns * span, -1)[:, :height, :width]


def kernel_gradient(x: Array, dy: Array, conv: Convolution) -> Array:
    batch, height, width, _ = x.shape
    rows, columns = _tile_counts(x, conv.dilation)
    span = 2 * conv.dilation
    dy = jnp.pad(dy, ((0, 0), (0, rows * span - height), (0, columns * span - width), (0, 0)))
    dy = materialise(dy).reshape(batch * rows, 2, conv.dilation, columns, 2, -1)
    down = _mix(OUTPUT.T, [dy[:, row] for row in range(2)], axis=-7)
    both = _mix(OUTPUT.T, [down[..., column, :] for column in range(2)], axis=-5)
    both = materialise(both.astype(conv.dtype)).reshape(16, -1, conv.outputs)
    gradient = product_over_rows(_transform_input(x, conv), both)
    return _mix_leading(KERNEL.T, gradient.reshape(4, 4, conv.inputs, conv.outputs))


def _tile_counts(x: Array, dilation: int) -> tuple[int, int]:
    return -(-x.shape[1] // (2 * dilation)), -(-x.shape[2] // (2 * dilation))


def _transform_input(x: Array, conv: Convolution) -> Array:
    batch, height, width, _ = x.shape
    rows, columns = _tile_counts(x, conv.dilation)
    edge, span = conv.dilation, 2 * conv.dilation
    below, right = rows * span - height + edge, columns * span - width + edge
    x = jnp.pad(x.astype(conv.dtype), ((0, 0), (edge, below), (edge, right), (0, 0)))
    x = materialise(x).reshape(batch, rows + 1, 2, edge, columns + 1, 2, -1)
    # A 4x4 input tile is its own 2x2 block and the start of the next.
    down = _mix(INPUT, [x[:, i // 2 : i // 2 + rows, i % 2] for i in range(4)], axis=-8)
    both = _mix(INPUT, [down[..., j // 2 : j // 2 + columns, j % 2, :] for j in range(4)], axis=-6)
    return materialise(both.astype(conv.dtype)).reshape(16, -1, conv.inputs)


def _mix(matrix: np.ndarray, parts: list[Array], axis: int) -> Array:
    """matrix @ parts, with the matrix's rows laid along `axis` by broadcasting.

    XLA makes one vectorised loop of this, where stacking the rows would leave a scalar one.
    """
    shape = (-1,) + (1,) * (-axis - 1)
    terms = [matrix[:, i].reshape(shape) * part.astype(jnp.float32) for i, part in enumerate(parts)]
    return sum(terms[1:], terms[0])


def _mix_leading(matrix: np.ndarray, x: Array) -> Array:
    """Applies the matrix to each of the first two axes of a kernel."""
    both = np.kron(matrix, matrix)
    mixed = product(jnp.asarray(both), x.reshape(both.shape[1], -1))
    return mixed.reshape(len(matrix), len(matrix), *x.shape[2:])
