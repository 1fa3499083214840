"""The detail architecture on RueMonge 2014, from `facade_start`.

    python -m facade_jax.train --config detail_ruemonge --config.data.root=RUEMONGE

docs/papers.md has its score.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    config = load_config("detail_ecp")
    config.steps = 800
    config.data.dataset = "ruemonge"
    config.data.split_file = ""
    config.data.split = "val"
    config.data.min_labelled = 0.5
    return config
