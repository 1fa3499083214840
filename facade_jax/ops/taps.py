"""A convolution as one matrix product for each tap of the kernel.

Each product covers only the pixels whose tap falls inside the image. At ASPP's rates that
skips up to 60% of the arithmetic, which a convolution spends on padding.
"""

import itertools
from collections.abc import Iterator

import jax.numpy as jnp
from jaxtyping import Array

from facade_jax.ops.geometry import Convolution
from facade_jax.ops.products import materialise, product, product_over_rows

Region = tuple[slice, slice, slice]


def prepare(kernel: Array, conv: Convolution) -> Array:
    return kernel.astype(conv.dtype)


def apply(x: Array, prepared: Array, conv: Convolution) -> Array:
    x = materialise(x.astype(conv.dtype))
    _, height, width, _ = x.shape
    y = jnp.zeros((*x.shape[:3], conv.outputs))
    for tap, source, (_, rows, columns) in _taps(x, conv):
        part = product(x[source].reshape(-1, conv.inputs), prepared[tap])
        margins = (rows.start, height - rows.stop), (columns.start, width - columns.stop)
        y += jnp.pad(part.reshape(*x[source].shape[:3], -1), ((0, 0), *margins, (0, 0)))
    return materialise(y)


def kernel_gradient(x: Array, dy: Array, conv: Convolution) -> Array:
    x = materialise(x.astype(conv.dtype))
    gradient = jnp.zeros(conv.kernel_shape)
    for tap, source, target in _taps(x, conv):
        pairs = x[source].reshape(-1, conv.inputs), dy[target].reshape(-1, conv.outputs)
        gradient = gradient.at[tap].set(product_over_rows(*pairs))
    return gradient


def _taps(x: Array, conv: Convolution) -> Iterator[tuple[tuple[int, int], Region, Region]]:
    """Each tap that reaches the image, with the pixels it reads and the pixels it adds to."""
    axes = [
        list(_overlaps(length, side, conv.dilation))
        for length, side in zip(x.shape[1:3], conv.size, strict=True)
    ]
    every = slice(None)
    for (i, from_rows, to_rows), (j, from_columns, to_columns) in itertools.product(*axes):
        yield (i, j), (every, from_rows, from_columns), (every, to_rows, to_columns)


def _overlaps(length: int, side: int, dilation: int) -> Iterator[tuple[int, slice, slice]]:
    for tap in range(side):
        offset = (tap - side // 2) * dilation
        start, stop = max(0, -offset), min(length, length - offset)
        if start < stop:
            yield tap, slice(start + offset, stop + offset), slice(start, stop)
