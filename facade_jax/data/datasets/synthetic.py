"""The embedded dataset: facades that are rendered from their number, with no files."""

from facade_jax.data.datasets.dataset import Dataset

_SIZE = 512
_HELD_OUT = 32


def open_synthetic() -> Dataset:
    from facade_jax.data import synthesis

    seeds = {f"synthetic_{seed:03}": seed for seed in range(_SIZE)}
    stems = tuple(seeds)
    return Dataset(
        "synthetic",
        tuple(synthesis.CLASSES),
        stems,
        lambda stem: synthesis.render_facade(seeds[stem]),
        parts={"train": stems[:-_HELD_OUT], "test": stems[-_HELD_OUT:]},
    )
