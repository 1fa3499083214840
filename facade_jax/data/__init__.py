"""Photos, label sets, datasets and augmentation, on the host and without JAX."""
