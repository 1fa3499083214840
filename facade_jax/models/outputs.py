"""What every parsing model returns."""

from typing import NamedTuple

from jaxtyping import Array, Float


class Parsing(NamedTuple):
    """XLA drops the work behind any field that a caller does not read."""

    probabilities: Float[Array, "batch height width classes"]
    """The model's final answer."""
    logits: Float[Array, "batch height width classes"]
    """Of the segmentation, before any completion."""
    occlusion_logits: Float[Array, "batch height width 2"] | None = None
    """Visible, hidden."""
    pattern_logits: Float[Array, "iterations batch height width 3"] | None = None
