"""The networks, as pure `flax.linen` modules."""
