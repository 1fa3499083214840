"""The default model, fine-tuned on a folder of your own labelled photos, with your own classes.

    python -m facade_jax.train --config fine_tune --config.data.root=FOLDER

docs/datasets.md describes the folder. Twenty photos are enough.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    config = load_config("facade")
    config.pretrained = "facade"
    config.steps = 400
    config.optimizer.learning_rate = 5e-4

    data = config.data
    data.dataset = "folder"
    data.validation = 0
    data.oblique_probability = data.dusk_probability = data.scenery_probability = 0.0
    # Without any, the occlusion head would slowly forget its job.
    data.occluder_probability = 0.15
    return config
