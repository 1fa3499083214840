"""The embedded dataset: facades that are rendered from their number, with no files."""

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.synthesis import CLASSES, render_facade

_SIZE = 512
_HELD_OUT = 32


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
