"""Taking the repetitive pattern out of a segmentation, and putting the completed one back."""

from collections.abc import Sequence

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from facade_jax.models.rpcnet import PATTERN_CLASSES, Occlusion, Pattern

Probabilities = Float[Array, "batch height width classes"]

FUSIONS = ("hidden", "paper")


def pattern_channels(classes: Sequence[str]) -> np.ndarray:
    """Each class's channel in a pattern: 0, the background, for all that do not repeat."""
    channels = {name: channel for channel, name in enumerate(PATTERN_CLASSES, start=1)}
    return np.array([channels.get(name.casefold(), 0) for name in classes])


def visible_pattern(coarse: Probabilities, occlusion: Occlusion, classes: Sequence[str]) -> Pattern:
    """The windows and balconies of a segmentation, blanked where they are hidden."""
    membership = np.eye(1 + len(PATTERN_CLASSES), dtype=np.float32)[pattern_channels(classes)]
    return (coarse @ membership) * (1 - occlusion)


def fuse(
    coarse: Probabilities,
    completed: Pattern,
    occlusion: Occlusion,
    classes: Sequence[str],
    rule: str,
) -> Probabilities:
    """Class probabilities that take windows and balconies from the completed pattern.

    "paper" does so wherever the completion sees one; "hidden" only behind an occluder.
    """
    channels = pattern_channels(classes)
    spread = (np.arange(completed.shape[-1])[:, None] == channels) & (channels > 0)
    repetitive = completed @ spread.astype(np.float32)
    total = repetitive.sum(axis=-1, keepdims=True)
    replace = repetitive.max(axis=-1, keepdims=True) > completed[..., :1]
    if rule == "hidden":
        replace &= occlusion > 0.5
    return jnp.where(replace, repetitive / jnp.maximum(total, 1e-6), coarse)
