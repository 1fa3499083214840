"""A convolution with few channels, computing several neighbouring pixels as one.

The CPU kernel fills its vector registers with output channels, so 8 of them leave most lanes
idle. A kernel that is a little longer and strides over `fold` pixels yields all their channels.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array

from facade_jax.ops.geometry import LAYOUT, Convolution
from facade_jax.ops.products import materialise, product, transposed

LANES = 32


def prepare(kernel: Array, conv: Convolution) -> Array:
    axis, fold = _folding(conv)
    side = conv.size[axis]
    # shifts[pixel, position, tap] is 1 where that pixel's tap falls in the longer kernel.
    shifts = np.stack([np.eye(side + fold - 1, side, -pixel, np.float32) for pixel in range(fold)])
    longer = jnp.einsum("pmw,hwio->hmipo" if axis else "pmh,hwio->mwipo", shifts, kernel)
    return longer.reshape(*longer.shape[:3], -1)


def apply(x: Array, prepared: Array, conv: Convolution) -> Array:
    axis, fold = _folding(conv)
    batch, height, width, _ = x.shape
    padding = conv.padding
    before, after = padding[axis]
    padding[axis] = before, after + -x.shape[1 + axis] % fold
    strides = (1, fold) if axis else (fold, 1)
    y = lax.conv_general_dilated(
        x.astype(jnp.float32), prepared, strides, padding, dimension_numbers=LAYOUT
    )
    if axis:
        return y.reshape(batch, height, -1, conv.outputs)[:, :, :width]
    y = y.reshape(batch, -1, width, fold, conv.outputs).swapaxes(2, 3)
    return materialise(y).reshape(batch, -1, width, conv.outputs)[:, :height]


def kernel_gradient(x: Array, dy: Array, conv: Convolution) -> Array:
    """One product for each row of the kernel, between folded pixels and the inputs they see."""
    (rows, side), (_, height, width, _) = conv.size, x.shape
    if rows > side:
        upright = conv._replace(size=(side, rows))
        return kernel_gradient(x.swapaxes(1, 2), dy.swapaxes(1, 2), upright).swapaxes(0, 1)
    _, fold = _folding(conv)
    groups, reach = -(-width // fold), -(-(side + fold - 1) // fold)
    spare = (groups + reach - 1) * fold - width - side // 2
    x = jnp.pad(x.astype(jnp.float32), ((0, 0), conv.padding[0], (side // 2, spare), (0, 0)))
    x = materialise(x).reshape(*x.shape[:2], -1, fold * conv.inputs)
    seen = jnp.concatenate([materialise(x[:, :, i : i + groups]) for i in range(reach)], axis=-1)
    dy = jnp.pad(dy, ((0, 0), (0, 0), (0, -width % fold), (0, 0)))
    dy = transposed(dy.reshape(-1, fold * conv.outputs))
    seen = materialise(seen)
    parts = [product(dy, seen[:, i : i + height].reshape(-1, seen.shape[-1])) for i in range(rows)]
    longer = jnp.stack(parts).mT.reshape(rows, reach * fold, conv.inputs, -1)[:, : side + fold - 1]
    kernel = jax.ShapeDtypeStruct(conv.kernel_shape, jnp.float32)
    return jax.linear_transpose(lambda k: prepare(k, conv), kernel)(longer)[0]


def _folding(conv: Convolution) -> tuple[int, int]:
    """The kernel's longer axis, where extra taps cost least, and the pixels to fold along it."""
    return int(conv.size[1] >= conv.size[0]), max(1, LANES // conv.outputs)
