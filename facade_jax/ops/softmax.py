"""Softmax over a pixel's few classes.

On a CPU, XLA hands a reduction to a library that is made for long rows. Adding the classes one by
one instead lets it vectorise across pixels.
"""

import functools

import jax
import jax.numpy as jnp
from jaxtyping import Array

from facade_jax import devices
from facade_jax.devices.choices import chosen
from facade_jax.ops.products import materialise

FEW = 16


def softmax(logits: Array) -> Array:
    """Over the last axis."""
    return _softmax(logits) if _are_few(logits) else jax.nn.softmax(logits)


def log_sum_exp(logits: Array) -> Array:
    """Over the last axis, which is dropped."""
    return _log_sum_exp(logits) if _are_few(logits) else jax.nn.logsumexp(logits, axis=-1)


def _are_few(logits: Array) -> bool:
    return (devices.on_cpu() or chosen().by_element) and logits.shape[-1] <= FEW


@jax.custom_vjp
def _log_sum_exp(logits: Array) -> Array:
    classes = jnp.unstack(materialise(logits), axis=-1)
    highest = materialise(functools.reduce(jnp.maximum, classes))
    return materialise(highest + jnp.log(sum(jnp.exp(x - highest) for x in classes)))


@jax.custom_vjp
def _softmax(logits: Array) -> Array:
    return materialise(jnp.exp(materialise(logits) - _log_sum_exp(logits)[..., None]))


def _softmax_backward(y: Array, dy: Array) -> tuple[Array]:
    pairs = zip(jnp.unstack(y, axis=-1), jnp.unstack(materialise(dy), axis=-1), strict=True)
    expected = materialise(functools.reduce(jnp.add, (a * b for a, b in pairs)))
    return (materialise(y * (dy - expected[..., None])),)


_softmax.defvjp(lambda x: (_softmax(x),) * 2, _softmax_backward)
_log_sum_exp.defvjp(lambda x: (_log_sum_exp(x), _softmax(x)), lambda y, dy: (y * dy[..., None],))
