"""Fast, occlusion-aware facade parsing in JAX and Flax."""
