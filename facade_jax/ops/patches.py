"""A convolution as one matrix product with the patches that it sees, for few channels.

The product's kernel fills its vector registers with output channels, so 8 of them leave most
lanes idle. A block of neighbouring pixels is therefore computed as one, from a slightly larger
patch. That also copies each input fewer times.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array

from facade_jax.ops.geometry import Convolution
from facade_jax.ops.products import materialise, product, product_over_rows

LANES = 64


def prepare(kernel: Array, conv: Convolution) -> Array:
    return _for_block(kernel, conv).astype(conv.dtype)


@jax.jit(static_argnums=2)
def apply(x: Array, prepared: Array, conv: Convolution) -> Array:
    (tall, wide), (height, width) = _block(conv), conv.output_size(x)
    patches = _patches(x, conv)
    batch, rows, columns, _ = patches.shape
    y = product(patches.reshape(-1, len(prepared)), prepared)
    y = y.reshape(batch, rows, columns, tall, -1).swapaxes(2, 3)
    y = materialise(y) if tall > 1 else y
    return y.reshape(batch, rows * tall, columns * wide, -1)[:, :height, :width]


@jax.jit(static_argnums=2)
def kernel_gradient(x: Array, dy: Array, conv: Convolution) -> Array:
    (tall, wide), (_, height, width, _) = _block(conv), dy.shape
    patches = _patches(x, conv)
    batch, rows, columns, values = patches.shape
    dy = jnp.pad(dy.astype(conv.dtype), ((0, 0), (0, -height % tall), (0, -width % wide), (0, 0)))
    dy = materialise(dy).reshape(batch, rows, tall, columns, -1).swapaxes(2, 3)
    for_block = product_over_rows(
        patches.reshape(-1, values), dy.reshape(batch * rows * columns, -1)
    )
    kernel = jax.ShapeDtypeStruct(conv.kernel_shape, jnp.float32)
    return jax.linear_transpose(lambda k: _for_block(k, conv), kernel)(for_block)[0]


def _block(conv: Convolution) -> tuple[int, int]:
    """The rows and columns of pixels that are computed as one."""
    pixels = max(1, LANES // conv.outputs)
    rows, columns = conv.size
    return (pixels, 1) if rows > columns else (1, pixels)


def _patch_size(conv: Convolution) -> tuple[int, ...]:
    pairs = zip(conv.size, _block(conv), strict=True)
    return tuple(side + (pixels - 1) * conv.stride for side, pixels in pairs)


def _for_block(kernel: Array, conv: Convolution) -> Array:
    """The matrix from a patch's values to those of its block."""
    if _block(conv) != (1, 1):
        # shifts[pixel, position, tap] is 1 where that pixel's tap falls in the patch.
        down, across = (
            np.stack([np.eye(reach, side, -i * conv.stride, np.float32) for i in range(pixels)])
            for reach, side, pixels in zip(_patch_size(conv), conv.size, _block(conv), strict=True)
        )
        kernel = jnp.einsum("pmh,qnw,hwio->mnipqo", down, across, kernel)
    return kernel.reshape(np.prod(kernel.shape[:3]), -1)


def _patches(x: Array, conv: Convolution) -> Array:
    """(batch, rows of blocks, columns of blocks, values). Each row of a patch is one run."""
    starts, padding = [], []
    for length, outputs, pixels, reach, (before, _) in zip(
        x.shape[1:3],
        conv.output_size(x),
        _block(conv),
        _patch_size(conv),
        conv.padding,
        strict=True,
    ):
        starts.append(np.arange(0, outputs, pixels) * conv.stride)
        padding.append((before, max(0, int(starts[-1][-1]) + reach - before - length)))
    batch, height, _, channels = x.shape
    margins = (0, 0), padding[0], tuple(channels * side for side in padding[1])
    x = materialise(jnp.pad(materialise(x.astype(conv.dtype)).reshape(batch, height, -1), margins))
    corners = np.stack(
        np.meshgrid(range(batch), starts[0], starts[1] * channels, indexing="ij"), -1
    )
    rows, columns = _patch_size(conv)
    axes = lax.GatherDimensionNumbers((3, 4), (0,), (0, 1, 2))
    patches = lax.gather(x, corners, axes, (1, rows, columns * channels), mode="promise_in_bounds")
    return materialise(patches).reshape(*corners.shape[:3], -1)
