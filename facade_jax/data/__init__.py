"""For training only: datasets, the renderer, augmentation, splits and the loader. No JAX."""
