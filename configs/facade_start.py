"""The default model's first stage, on the three sets that do not show Rue Monge.

    python -m facade_jax.train --config facade_start --config.data.root=SETS

It also starts the runs on ECP and RueMonge. docs/model_card.md describes SETS.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    config = load_config("detail")
    config.steps = 2800
    config.evaluate_every = 5000

    data = config.data
    data.dataset = "facades:cmp+hslu+artdeco"
    data.validation = 48
    data.height = 640
    data.crop = (512, 256)
    data.window = (512, 512)
    data.scale = (0.65, 1.45)
    data.stretch = 0.3
    data.colour = 0.3
    data.min_labelled = 0.5
    data.occluder_probability = 0.25
    data.oblique_probability = 0.25
    data.dusk_probability = 0.15
    return config
