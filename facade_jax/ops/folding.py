"""A narrow convolution as a wide one, on runs of neighbouring pixels taken as one pixel.

The device's own convolution is slow below some number of channels. Folding costs no copy, since a
run's channels already lie side by side, and the wider kernel's zeros use lanes that would be idle.
"""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from facade_jax import devices
from facade_jax.ops import patches
from facade_jax.ops.geometry import Convolution, plain_convolution

CPU_LANES, GPU_LANES = 16, 64

kernel_gradient = patches.kernel_gradient


def run_length(conv: Convolution) -> int:
    """1 where folding does not apply."""
    is_dense = conv.stride == conv.dilation == 1
    lanes = CPU_LANES if devices.on_cpu() else GPU_LANES
    return max(1, lanes // max(conv.inputs, conv.outputs)) if is_dense else 1


def prepare(kernel: Array, conv: Convolution) -> Array:
    run, wide = run_length(conv), _widened(conv)
    runs, source, target, tap = np.indices((wide.size[1], run, run, conv.size[1]))
    offset = (runs - wide.size[1] // 2) * run + source - target
    reads = (offset == tap - conv.size[1] // 2).astype(conv.dtype)
    spread = jnp.einsum("rstk,hkio->hrsito", reads, kernel.astype(conv.dtype))
    return spread.reshape(wide.kernel_shape)


def apply(x: Array, prepared: Array, conv: Convolution, bias: Array | None = None) -> Array:
    batch, height, width, _ = x.shape
    run, wide = run_length(conv), _widened(conv)
    x = jnp.pad(x, ((0, 0), (0, 0), (0, -width % run), (0, 0)))
    bias = None if bias is None else jnp.tile(bias, run)
    y = plain_convolution(x.reshape(batch, height, -1, wide.inputs), prepared, wide, bias)
    return y.reshape(batch, height, -1, conv.outputs)[:, :, :width]


def _widened(conv: Convolution) -> Convolution:
    run = run_length(conv)
    reach = -(-(conv.size[1] // 2) // run)
    return conv._replace(
        size=(conv.size[0], 2 * reach + 1), inputs=run * conv.inputs, outputs=run * conv.outputs
    )
