"""Multi-head self-attention."""

import math
from collections.abc import Callable
from typing import Any, Literal

import jax
import jax.numpy as jnp
from jax import lax
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from facade_jax import devices
from facade_jax.devices.choices import chosen
from facade_jax.ops.products import materialise, product, product_over_columns, product_over_rows

CUDNN_DEPTH = 128
"""The largest head that cuDNN takes on every card."""


def self_attention(
    qkv: Float[Array, "batch tokens 3 heads depth"], dtype: DTypeLike
) -> Float[Array, "batch tokens heads depth"]:
    """softmax(q kᵀ / √depth) v, in `dtype`."""
    batch, tokens, _, heads, depth = qkv.shape
    if not devices.on_cpu():
        fits = dtype == jnp.bfloat16 and depth % 8 == 0 and depth <= CUDNN_DEPTH
        if fits and devices.has_cudnn_attention() and chosen().attention == "cudnn":
            return _padded_to_even(qkv.astype(dtype), "cudnn")
        return jax.nn.dot_product_attention(*jnp.unstack(qkv.astype(dtype), axis=2))
    by_head = materialise(qkv.astype(dtype)).transpose(0, 3, 2, 1, 4).reshape(-1, 3, tokens, depth)
    y = _by_head(by_head).reshape(batch, heads, tokens, depth)
    return materialise(y.swapaxes(1, 2).astype(dtype))


def _padded_to_even(qkv: Array, implementation: Literal["cudnn", "xla"]) -> Array:
    """JAX refuses cuDNN's gradient for an odd number of tokens, which a class token makes usual.

    Only the added key is masked. Its query runs as any other, so that no row is left undefined.
    """
    batch, tokens = qkv.shape[:2]
    lengths = None
    if tokens % 2:
        qkv = jnp.pad(qkv, ((0, 0), (0, 1), (0, 0), (0, 0), (0, 0)))
        lengths = jnp.full(batch, tokens, jnp.int32)
    return jax.nn.dot_product_attention(
        *jnp.unstack(qkv, axis=2), key_value_seq_lengths=lengths, implementation=implementation
    )[:, :tokens]


@jax.custom_vjp
def _by_head(qkv: Float[Array, "heads 3 tokens depth"]) -> Array:
    """One head at a time, so that its scores stay in the cache and are never kept."""
    return _forward(qkv)[0]


def _for_each_head(function: Callable[..., Any], *arrays: Array) -> Any:
    """In two loops, which XLA runs side by side.

    With one, the cores share each small product, and spend longer on passing its result between
    their caches than they save.
    """
    loops = math.gcd(len(arrays[0]), 2)
    parts = zip(*(jnp.split(x, loops) for x in arrays), strict=True)
    results = [lax.map(lambda head: function(*head), part) for part in parts]
    return jax.tree.map(lambda *pieces: jnp.concatenate(pieces), *results)


def _forward(qkv: Array) -> tuple[Array, tuple[Array, ...]]:
    y, log_total = _for_each_head(_attend, qkv)
    return y, (qkv, y, log_total)


def _attend(qkv: Array) -> tuple[Array, Array]:
    query, key, value = qkv
    scale = query.shape[-1] ** -0.5
    scores = materialise(product_over_columns(query, key))
    highest = scores.max(axis=-1, keepdims=True)
    weights = _exp((scores - highest) * scale, qkv.dtype)
    total = weights.sum(axis=-1, keepdims=True, dtype=jnp.float32)
    return product(weights, value) / total, highest * scale + jnp.log(total)


def _backward(saved: tuple[Array, ...], dy: Array) -> tuple[Array]:
    qkv, y, log_total = saved
    expected = (dy * y).sum(axis=-1)
    heads = qkv, materialise(dy.astype(qkv.dtype)), log_total[..., 0], expected
    gradients = _for_each_head(_attend_backward, *heads)
    return (jnp.stack(gradients, axis=1).astype(qkv.dtype),)


def _attend_backward(qkv: Array, dy: Array, log_total: Array, expected: Array) -> tuple[Array, ...]:
    """A row here is a key, which spares two of the three gradients a transposition."""
    query, key, value = qkv
    scale = query.shape[-1] ** -0.5
    weights = _exp(product_over_columns(key, query) * scale - log_total, qkv.dtype)
    dscores = weights * (materialise(product_over_columns(value, dy)) - expected) * scale
    dscores = materialise(dscores.astype(qkv.dtype))
    return product_over_rows(dscores, key), product(dscores, query), product(weights, dy)


_by_head.defvjp(_forward, _backward)


def _exp(x: Array, dtype: DTypeLike) -> Array:
    """exp(x) in `dtype`, for x up to about 0. bfloat16's 8 bits need only a cubic."""
    if dtype != jnp.bfloat16:
        return materialise(jnp.exp(x))
    power = jnp.maximum(x * math.log2(math.e), -120)
    whole = jnp.floor(power)
    rest = power - whole
    two_to_the_rest = 1 + rest * (0.695976 + rest * (0.224940 + rest * 0.079084))
    bits = lax.bitcast_convert_type(two_to_the_rest, jnp.int32) + (whole.astype(jnp.int32) << 23)
    rounded = ((bits + 0x8000) >> 16).astype(jnp.uint16)
    return materialise(lax.bitcast_convert_type(rounded, jnp.bfloat16))
