"""Losses on the classes of pixels, whose labels may be exact, a union of classes, or unknown."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float

from facade_jax import ops

Allowed = Bool[Array, "batch height width classes"]

_RULED_OUT = -1e9
SMOOTHING = 0.002
"""As a share of the crop. It keeps a sliver of a class from counting as much as the whole."""


def allowed_classes(
    labels: Any, classes: Sequence[str], unions: Sequence[Sequence[str]] = ()
) -> Allowed:
    """Whether each pixel may be of each class. An ignored one may be of any."""
    labels, count = labels[..., None], len(classes)
    allowed = (labels == np.arange(count, dtype=np.uint8)) | (labels >= count + len(unions))
    for label, union in enumerate(unions, start=count):
        allowed |= (labels == label) & np.isin(classes, union)
    return allowed


def cross_entropy(logits: Array, allowed: Allowed, labelled_share: Any) -> Array:
    """The mean, over labelled pixels, of -log of the allowed classes' total probability.

    Any axis of iterations before the batch's is averaged too.
    """
    surprise = ops.log_sum_exp(logits) - ops.log_sum_exp(jnp.where(allowed, logits, _RULED_OUT))
    return surprise.mean() / labelled_share[0]


def dice_loss(
    logits: Float[Array, "batch height width classes"], allowed: Allowed, is_exact: Any
) -> Array:
    """1 - Dice, averaged over crops and classes, so that a door counts as much as a wall."""
    # Every second pixel gives the same shares for a quarter of the work.
    logits, allowed, is_exact = (x[:, ::2, ::2] for x in (logits, allowed, is_exact))
    probabilities, present = ops.softmax(logits), allowed & is_exact[..., None]
    hit, false, true = (
        x.mean(axis=(1, 2)) for x in (probabilities * present, probabilities * ~allowed, present)
    )
    return 1 - ((2 * hit + SMOOTHING) / (hit + false + true + SMOOTHING)).mean()
