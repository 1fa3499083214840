"""The detail architecture on a published split of ECP, from `facade_start`.

    python -m facade_jax.train --config detail_ecp --config.data.root=ECP --config.data.split=1

docs/papers.md has its score.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    config = load_config("detail")
    config.pretrained = "runs/facade_start"
    config.steps = 2000
    config.optimizer.learning_rate = 8e-4
    config.optimizer.encoder_rate_factor = 0.08
    config.data.height = 800
    config.data.crop = (800, 176)
    config.data.scale = (0.8, 1.25)
    config.data.dataset = "ecp"
    config.data.split_file = "ecp_pflnet"
    config.data.split = "1"
    return config
