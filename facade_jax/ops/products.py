"""Matrix products in the layouts that XLA hands to its fast CPU kernels."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental.layout import Layout, with_layout_constraint
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from facade_jax import devices

LowRank = tuple[Float[Array, "inputs rank"], Float[Array, "rank outputs"]]


def materialise(x: Array) -> Array:
    """Makes XLA write `x` to memory, in row-major order, before anything reads it.

    On a CPU, XLA otherwise recomputes an elementwise result inside each consumer, however
    scattered that consumer's reads are. It drops `optimization_barrier` before it fuses.
    """
    if not devices.on_cpu():
        return x
    return with_layout_constraint(jnp.asarray(x), Layout(tuple(range(x.ndim))))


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


def merged(kernel: Array, update: LowRank | None, dtype: DTypeLike) -> Array:
    """The kernel with its update added, rounded to `dtype`."""
    whole = kernel + product(*(x.astype(dtype) for x in update)) if update else kernel
    return whole.astype(dtype)


def matmul(
    x: Float[Array, "*batch inputs"],
    kernel: Float[Array, "inputs outputs"],
    dtype: DTypeLike,
    update: LowRank | None = None,
) -> Float[Array, "*batch outputs"]:
    """x @ kernel with both rounded to `dtype`, in the backward pass as well."""
    if not devices.on_cpu():
        return (x.astype(dtype) @ merged(kernel, update, dtype)).astype(jnp.float32)
    rows = x.reshape(-1, x.shape[-1])
    return _matmul(rows, kernel, update, dtype).reshape(*x.shape[:-1], -1)


@partial(jax.custom_vjp, nondiff_argnums=(3,))
def _matmul(x: Array, kernel: Array, update: LowRank | None, dtype: DTypeLike) -> Array:
    return product(x.astype(dtype), merged(kernel, update, dtype))


def _forward(x: Array, kernel: Array, update: LowRank | None, dtype: DTypeLike) -> tuple[Any, Any]:
    return _matmul(x, kernel, update, dtype), (x, kernel, update)


def _backward(dtype: DTypeLike, saved: Any, dy: Array) -> tuple[Array, Array, LowRank | None]:
    # Left to itself, JAX would multiply the float32 cotangent at the float32 rate.
    x, kernel, update = saved
    dy = materialise(dy.astype(dtype))
    dx = product_over_columns(dy, merged(kernel, update, dtype)).astype(x.dtype)
    x = x.astype(dtype)
    if update:
        # These thin products spare the kernel's whole gradient, which nothing then reads.
        down, up = (factor.astype(dtype) for factor in update)
        update = (
            product_over_rows(x, product_over_columns(dy, up).astype(dtype)),
            product_over_rows(product(x, down).astype(dtype), dy),
        )
    return dx, product_over_rows(x, dy).astype(kernel.dtype), update


_matmul.defvjp(_forward, _backward)
