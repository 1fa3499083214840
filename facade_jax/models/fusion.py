"""Taking the repetitive pattern out of a segmentation, and putting the completed one back."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Array, Float

from facade_jax.models.rpcnet import CHANNELS, Occlusion, Pattern
from facade_jax.vocabulary import role_of

Probabilities = Float[Array, "batch height width classes"]

DEFAULT = "blend"
FUSIONS = (DEFAULT, "hidden", "paper")
TRUST, SURENESS = 0.7, 12
"""In a blend, the completion's weight is TRUST times the probability of occlusion to this power.
Where that is in doubt the crown is sparse, and the segmentation sees between its leaves."""


def occlusion_for(weight: float) -> float:
    """The probability at which the completion has this weight in a blend."""
    return (weight / TRUST) ** (1 / SURENESS)


def pattern_channels(classes: Sequence[str]) -> np.ndarray:
    """Each class's channel in a pattern: 0, the background, for all that do not repeat."""
    channels = {name: channel for channel, name in enumerate(CHANNELS)}
    return np.array([channels.get(role_of(name), 0) for name in classes])


def _membership(classes: Sequence[str]) -> np.ndarray:
    """(classes, 3): 1 at each class's channel."""
    return np.eye(len(CHANNELS), dtype=np.float32)[pattern_channels(classes)]


def visible_pattern(coarse: Probabilities, occlusion: Occlusion, classes: Sequence[str]) -> Pattern:
    """The windows and balconies of a segmentation, blanked where they are hidden."""
    return (coarse @ _membership(classes)) * (1 - occlusion)


def fuse(
    coarse: Probabilities,
    completed: Pattern,
    occlusion: Occlusion,
    classes: Sequence[str],
    rule: str,
) -> Probabilities:
    """Class probabilities that take windows and balconies from the completed pattern.

    "paper" does so wherever the completion sees one, and "hidden" only behind an occluder. Neither
    removes a false one, as "blend" does. NumPy's arrays will do as well as JAX's.
    """
    membership = _membership(classes)
    if rule == "blend":
        # A channel's probability is shared among its classes as the segmentation shares it.
        shares = coarse + 1e-4
        spread = (completed @ membership.T) * shares / (shares @ (membership @ membership.T))
        spread /= spread.sum(axis=-1, keepdims=True).clip(1e-6)
        return coarse + TRUST * occlusion**SURENESS * (spread - coarse)
    repetitive = completed[..., 1:] @ membership[:, 1:].T
    replace = repetitive.max(axis=-1, keepdims=True) > completed[..., :1]
    if rule == "hidden":
        replace &= occlusion > 0.5
    repetitive /= repetitive.sum(axis=-1, keepdims=True).clip(1e-6)
    return replace * repetitive + ~replace * coarse
