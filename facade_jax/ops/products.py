"""Matrix products in the layouts that XLA hands to its fast CPU kernels."""

from functools import partial

import jax
import jax.numpy as jnp
from jax.experimental.layout import Layout, with_layout_constraint
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from facade_jax import devices


def materialise(x: Array) -> Array:
    """Makes XLA write `x` to memory, in row-major order, before anything reads it.

    On a CPU, XLA otherwise recomputes an elementwise result inside each consumer, however
    scattered that consumer's reads are. It drops `optimization_barrier` before it fuses.
    """
    return with_layout_constraint(x, Layout(tuple(range(x.ndim)))) if devices.on_cpu() else x


def transposed(x: Array) -> Array:
    """The last two axes swapped by a plain copy, which nothing is fused into."""
    return materialise(materialise(x).mT)


def product(a: Array, b: Array) -> Array:
    return jnp.matmul(a, b, preferred_element_type=jnp.float32)


def product_over_columns(a: Array, b: Array) -> Array:
    """a @ b.mT"""
    return jnp.einsum("...mk,...nk->...mn", a, b, preferred_element_type=jnp.float32)


def product_over_rows(a: Array, b: Array) -> Array:
    """a.mT @ b, the form of every weight gradient. The fast kernels need `a` copied."""
    if a.shape[-1] > 2 * b.shape[-1]:
        return transposed(product(transposed(b), a))
    return product(transposed(a), b)


def matmul(
    x: Float[Array, "*batch inputs"], kernel: Float[Array, "inputs outputs"], dtype: DTypeLike
) -> Float[Array, "*batch outputs"]:
    """x @ kernel with both rounded to `dtype`, in the backward pass as well."""
    if not devices.on_cpu():
        return (x.astype(dtype) @ kernel.astype(dtype)).astype(jnp.float32)
    rows = x.reshape(-1, x.shape[-1])
    return _matmul(rows, kernel, dtype).reshape(*x.shape[:-1], -1)


@partial(jax.custom_vjp, nondiff_argnums=(2,))
def _matmul(x: Array, kernel: Array, dtype: DTypeLike) -> Array:
    return product(x.astype(dtype), kernel.astype(dtype))


def _forward(x: Array, kernel: Array, dtype: DTypeLike) -> tuple[Array, tuple[Array, Array]]:
    return _matmul(x, kernel, dtype), (x, kernel)


def _backward(dtype: DTypeLike, saved: tuple[Array, Array], dy: Array) -> tuple[Array, Array]:
    # Left to itself, JAX would multiply the float32 cotangent at the float32 rate.
    x, kernel = saved
    dy = materialise(dy.astype(dtype))
    dx = product_over_columns(dy, kernel.astype(dtype))
    return dx.astype(x.dtype), product_over_rows(x.astype(dtype), dy).astype(kernel.dtype)


_matmul.defvjp(_forward, _backward)
