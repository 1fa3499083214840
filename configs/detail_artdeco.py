"""The detail architecture on split 1 or 2 of Art-deco, from the default model.

    python -m facade_jax.train --config detail_artdeco --config.data.root=ARTDECO

That has seen the test photos of the other splits. For those, start from a `facade_start` that is
trained with --config.data.dataset=facades:cmp+hslu.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    config = load_config("detail_ecp")
    config.pretrained = "facade"
    config.steps = 1200
    config.data.dataset = "artdeco"
    config.data.split_file = "artdeco_rpcnet"
    config.data.occluder_probability = 0.25
    return config
