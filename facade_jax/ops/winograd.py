"""A convolution as a few matrix products on transformed tiles: Winograd's F(m, 3) on each axis.

Along an axis, m outputs of 3 taps take m + 2 multiplications instead of 3m. A longer kernel is
cut into groups of 3 taps, and a dilated one is a plain one on each of its interleaved grids.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from facade_jax.ops.geometry import Convolution
from facade_jax.ops.mixing import Terms, mix
from facade_jax.ops.products import materialise, product, product_over_rows

POINTS = {1: (), 2: (0, 1, -1), 4: (0, 0.625, -0.625, 1.5, -1.5)}
"""Where the polynomials of a tile are evaluated, besides infinity. These magnify rounding least."""


class Axis(NamedTuple):
    side: int
    tile: int
    dilation: int

    @property
    def taps(self) -> int:
        return min(3, self.side)

    def evaluation(self, coefficients: int) -> np.ndarray:
        """The matrix from a polynomial's coefficients to its values."""
        finite = np.vander(np.array(POINTS[self.tile], float), coefficients, increasing=True)
        return np.vstack([finite, np.eye(coefficients)[-1]])

    def starts(self, length: int) -> np.ndarray:
        """The first pixel of each tile."""
        pixels = np.arange(length)
        return pixels[pixels // self.dilation % self.tile == 0]

    def from_input(self, length: int) -> Terms:
        matrix = np.linalg.inv(self.evaluation(self.tile + self.taps - 1)).round(12)
        return self._from_pixels(matrix, np.arange(0, self.side, 3) - self.side // 2, length)

    def from_output(self, length: int) -> Terms:
        return self._from_pixels(self.evaluation(self.tile).T, np.zeros(1, int), length)

    def to_output(self, length: int) -> Terms:
        starts, pixels = self.starts(length), np.arange(length)[:, None]
        within = pixels // self.dilation % self.tile
        weight = self.evaluation(self.tile)[:, None, within]
        plane = np.arange(len(weight)).reshape(-1, 1, 1, 1)
        return Terms.of(plane, starts.searchsorted(pixels - within * self.dilation), weight, length)

    def _from_pixels(self, matrix: np.ndarray, groups: np.ndarray, length: int) -> Terms:
        """`matrix` is (pixels of a tile, planes), and `groups` says where each one begins."""
        steps = np.arange(len(matrix)).reshape(-1, 1, 1, 1) + groups
        place = self.starts(length)[:, None] + steps * self.dilation
        return Terms.of(np.zeros((), int), place, matrix[..., None, None], length)


def prepare(kernel: Array, conv: Convolution) -> Array:
    rows, columns = _axes(conv)
    grouped = kernel.reshape(rows.side // rows.taps, rows.taps, -1, columns.taps, kernel[0, 0].size)
    by_tap = grouped.transpose(1, 3, 0, 2, 4).reshape(rows.taps * columns.taps, -1)
    planes = product(_kernel_matrix(conv), by_tap).astype(conv.dtype)
    return planes.reshape(len(planes), -1, conv.outputs)


@jax.jit(static_argnums=2)
def apply(x: Array, prepared: Array, conv: Convolution) -> Array:
    (rows, columns), (_, height, width, _) = _axes(conv), x.shape
    tiles = _transformed(x, rows.from_input(height), columns.from_input(width), conv)
    products = product(_by_plane(tiles), prepared).reshape(*tiles.shape[:5], -1)
    return mix(products, rows.to_output(height), columns.to_output(width))[0, 0, ..., 0, 0, :]


@jax.jit(static_argnums=2)
def kernel_gradient(x: Array, dy: Array, conv: Convolution) -> Array:
    (rows, columns), (_, height, width, _) = _axes(conv), x.shape
    inputs = _transformed(x, rows.from_input(height), columns.from_input(width), conv)
    outputs = _transformed(dy, rows.from_output(height), columns.from_output(width), conv)
    planes = product_over_rows(_by_plane(inputs), _by_plane(outputs))
    by_tap = product(_kernel_matrix(conv).T, planes.reshape(len(planes), -1))
    grouped = by_tap.reshape(
        rows.taps, columns.taps, rows.side // rows.taps, -1, conv.inputs, conv.outputs
    )
    return grouped.transpose(2, 0, 3, 1, 4, 5).reshape(conv.kernel_shape)


def _axes(conv: Convolution) -> tuple[Axis, Axis]:
    rows, columns = (Axis(side, 4 if side > 1 else 1, conv.dilation) for side in conv.size)
    # Tiles of 4 on both axes would lose too many of bfloat16's bits.
    if rows.tile == columns.tile and conv.dtype == jnp.bfloat16:
        rows = rows._replace(tile=2)
    return rows, columns


def _kernel_matrix(conv: Convolution) -> Array:
    return jnp.asarray(np.kron(*(axis.evaluation(axis.taps) for axis in _axes(conv))), jnp.float32)


def _transformed(x: Array, rows: Terms, columns: Terms, conv: Convolution) -> Array:
    return materialise(mix(materialise(x)[None, None], rows, columns).astype(conv.dtype))


def _by_plane(tiles: Array) -> Array:
    return tiles.reshape(tiles.shape[0] * tiles.shape[1], np.prod(tiles.shape[2:5]), -1)
