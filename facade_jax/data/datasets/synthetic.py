"""The embedded datasets: facades and patterns that are rendered from their number."""

import numpy as np

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.example import Example
from facade_jax.data.synthesis import CLASSES, patterns, render_facade
from facade_jax.imaging.pictures import coloured

_SIZE = 512
_HELD_OUT = 32
_PATTERNS = 10_000


def open_synthetic() -> Dataset:
    seeds = {f"synthetic_{seed:03}": seed for seed in range(_SIZE)}
    stems = tuple(seeds)
    return Dataset(
        "synthetic",
        tuple(CLASSES),
        stems,
        lambda stem: render_facade(seeds[stem]),
        parts={"train": stems[:-_HELD_OUT], "test": stems[-_HELD_OUT:]},
    )


def open_patterns() -> Dataset:
    """Label maps. Their photos only show the labels' colours."""
    seeds = {f"pattern_{seed:04}": seed for seed in range(_PATTERNS)}

    def read_example(stem: str) -> Example:
        labels = patterns.render_pattern(seeds[stem])
        return Example(coloured(labels, patterns.CLASSES), labels, np.zeros_like(labels))

    stems = tuple(seeds)
    return Dataset("patterns", patterns.CLASSES, stems, read_example, parts={"train": stems})
