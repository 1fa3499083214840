"""Procedural street facades and trees, with exact labels."""

from facade_jax.data.synthesis.canvas import CLASSES
from facade_jax.data.synthesis.scene import render_facade
from facade_jax.data.synthesis.trees import render_tree

__all__ = ["CLASSES", "render_facade", "render_tree"]
