"""What the models return."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float

from facade_jax import ops


class Parsing(NamedTuple):
    """XLA drops the work behind any field that a caller does not read."""

    probabilities: Float[Array, "batch height width classes"]
    """The model's final answer."""
    logits: Float[Array, "batch height width classes"]
    """Of the segmentation, before any completion."""
    occlusion_logits: Float[Array, "batch height width 2"] | None = None
    """Visible, hidden."""
    pattern_logits: Float[Array, "iterations batch height width 3"] | None = None

    def planes(self) -> Float[Array, "batch height width classes+1"]:
        """Each class's probability, and then that of being hidden."""
        if self.occlusion_logits is None:
            hidden = jnp.zeros_like(self.probabilities[..., :1])
        else:
            hidden = ops.softmax(self.occlusion_logits)[..., 1:]
        return jnp.concatenate([self.probabilities, hidden], axis=-1)


class Painting(NamedTuple):
    colours: Float[Array, "batch height width 3"]
    """From about -1 to 1."""

    def planes(self) -> Float[Array, "batch height width 3"]:
        return (self.colours.clip(-1, 1) + 1) / 2
