"""MAE pre-training sized for two CPU cores: ImageNet's ViT-Tiny under a new, light decoder.

python -m facade_jax.train --config mae_cpu --config.data.root=PHOTOS
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    config = load_config("mae")
    config.pretrained = "default"
    config.model.encoder = "vit_tiny"
    config.model.decoder_width = 128
    config.model.decoder_depth = 2
    config.model.decoder_heads = 2
    config.model.normalise_patches = True
    config.steps = 1000
    config.batch_size = 8
    config.evaluate_every = 250
    config.data.height = 512
    config.data.scale = (0.7, 1.2)
    config.optimizer.learning_rate = 1e-3
    config.optimizer.encoder_rate_factor = 0.1
    return config
