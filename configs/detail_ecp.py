"""The detail architecture on a published split of ECP, from `facade_start`.

    python -m facade_jax.train --config detail_ecp --config.data.root=ECP --config.data.split=1

docs/results.md has its time and score.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    config = load_config("detail")
    config.pretrained = "runs/facade_start"
    config.steps = 1200
    config.optimizer.learning_rate = 6e-4
    config.data.dataset = "ecp"
    config.data.split_file = "ecp_pflnet"
    config.data.split = "1"
    return config
