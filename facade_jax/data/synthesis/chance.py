"""Random choices that NumPy's generator lacks, or makes slowly."""

from collections.abc import Sequence

import numpy as np

from facade_jax.data.synthesis.canvas import Rgb


def pick[Option](rng: np.random.Generator, options: Sequence[Option]) -> Option:
    return options[int(rng.random() * len(options))]


def pick_colour(rng: np.random.Generator, palette: Sequence[Rgb]) -> Rgb:
    """One of the palette's colours, a little off in brightness and hue."""
    colour = np.array(pick(rng, palette)) * rng.uniform(0.9, 1.06) + rng.normal(0, 2.5, 3)
    return colour.clip(0, 255).tolist()
