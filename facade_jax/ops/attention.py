"""Multi-head self-attention."""

import jax
import jax.numpy as jnp
from jax import lax
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from facade_jax import devices
from facade_jax.ops.choices import chosen
from facade_jax.ops.products import materialise, product, product_over_columns, product_over_rows

Saved = tuple[Array, Array, Array]


def self_attention(
    qkv: Float[Array, "batch tokens 3 heads depth"], dtype: DTypeLike
) -> Float[Array, "batch tokens heads depth"]:
    """softmax(q kᵀ / √depth) v, in `dtype`."""
    batch, tokens, _, heads, depth = qkv.shape
    if not devices.on_cpu():
        fused = devices.has_cudnn_attention() and dtype == jnp.bfloat16 and depth % 8 == 0
        query, key, value = jnp.unstack(qkv.astype(dtype), axis=2)
        return jax.nn.dot_product_attention(
            query, key, value, implementation=chosen().attention if fused else "xla"
        )
    by_head = materialise(qkv.astype(dtype)).transpose(0, 3, 2, 1, 4).reshape(-1, 3, tokens, depth)
    y = _by_head(by_head).reshape(batch, heads, tokens, depth)
    return materialise(y.swapaxes(1, 2))


@jax.custom_vjp
def _by_head(qkv: Float[Array, "heads 3 tokens depth"]) -> Array:
    """One head at a time, so that its scores stay in the cache and are never kept."""
    return _forward(qkv)[0]


def _forward(qkv: Array) -> tuple[Array, Saved]:
    y, log_total = lax.map(_attend, qkv)
    return y, (qkv, y, log_total)


def _attend(qkv: Array) -> tuple[Array, Array]:
    query, key, value = qkv
    scale = query.shape[-1] ** -0.5
    scores = product_over_columns(query, key)
    highest = scores.max(axis=-1, keepdims=True)
    weights = materialise(jnp.exp((scores - highest) * scale).astype(qkv.dtype))
    total = weights.sum(axis=-1, keepdims=True, dtype=jnp.float32)
    return (product(weights, value) / total).astype(qkv.dtype), highest * scale + jnp.log(total)


def _backward(saved: Saved, dy: Array) -> tuple[Array]:
    return (lax.map(lambda head: _attend_backward(*head), (*saved, dy)),)


def _attend_backward(qkv: Array, y: Array, log_total: Array, dy: Array) -> Array:
    query, key, value = qkv
    scale = query.shape[-1] ** -0.5
    weights = jnp.exp(product_over_columns(query, key) * scale - log_total)
    weights = materialise(weights.astype(qkv.dtype))
    expected = (dy.astype(jnp.float32) * y).sum(axis=-1, keepdims=True)
    dscores = weights * (product_over_columns(dy, value) - expected) * scale
    dscores = materialise(dscores.astype(qkv.dtype))
    gradients = (
        product(dscores, key),
        product_over_rows(dscores, query),
        product_over_rows(weights, dy),
    )
    return jnp.stack(gradients).astype(qkv.dtype)


_by_head.defvjp(_forward, _backward)
