"""The fast forms of the few operations that models spend their time in.

Each function equals its plain `lax` form in values and gradients, and picks its own form for
the device. Products take operands in the compute type and return float32.
"""

# ruff: noqa: F401

from facade_jax.devices.choices import Choices, choosing, chosen, unrolling
from facade_jax.ops.activation import byte_planes, gelu, relu
from facade_jax.ops.attention import self_attention
from facade_jax.ops.convolution import convolve, convolve_prepared, prepare_kernel
from facade_jax.ops.geometry import Convolution
from facade_jax.ops.layer_norm import layer_norm
from facade_jax.ops.normalisation import batch_norm
from facade_jax.ops.pooling import max_pool
from facade_jax.ops.products import LowRank, matmul, merged
from facade_jax.ops.resize import resize_grid, upsample
from facade_jax.ops.softmax import log_sum_exp, softmax
