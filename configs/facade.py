"""The default model: `facade_start`, continued on all five public sets.

    python -m facade_jax.train --config facade_start --config.data.root=SETS
    python -m facade_jax.train --config facade --config.data.root=SETS
    scripts/bundle runs/facade

docs/model_card.md describes SETS, and has the times and scores.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    config = load_config("facade_start")
    config.pretrained = "runs/facade_start"
    config.seed = 1
    config.steps = 6400
    config.plug_in_completion = True
    config.optimizer.learning_rate = 7e-4
    config.optimizer.encoder_rate_factor = 0.06
    config.data.dataset = "facades"
    config.data.height = 768
    config.data.scale = (0.6, 1.45)
    config.data.scenery_probability = 0.1
    # The network does best on the shape that it was trained on.
    config.data.window = config.data.crop
    config.data.opening_size = 60
    return config
