"""The shipped completion network: RPCNet on rendered patterns, and then on real label maps.

    python -m facade_jax.train --config completion --config.data.root=SETS
    scripts/bundle runs/completion

docs/papers.md explains it, and docs/model_card.md describes SETS.
"""

from ml_collections import ConfigDict

from facade_jax.training.config import base_config


def get_config() -> ConfigDict:
    config = base_config("completion")
    config.completion.pattern_steps = 4000
    config.steps = 2000
    config.optimizer.learning_rate = 7e-4

    data = config.data
    data.dataset = "facades:ecp+artdeco+cmp+ruemonge"
    data.validation = 32
    data.height = 208
    data.crop = (160, 160)
    data.window = (256, 256)
    data.scale = (0.7, 1.2)
    data.stretch = 0.25
    data.opening_size = 12
    data.min_labelled = 0.6
    data.oblique_probability = 0.1
    return config
