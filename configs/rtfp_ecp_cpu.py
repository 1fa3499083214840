"""A Segmenter on ECP, sized for two CPU cores: DINOv2-S on full-height strips.

    python -m facade_jax.train --config rtfp_ecp_cpu --config.data.root=ECP

docs/papers.md has its score.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    config = load_config("rtfp_ecp")
    config.pretrained = "default"
    config.model.encoder = "dinov2_small"
    config.model.patch = 14
    config.model.decoder_width = 192
    config.model.decoder_heads = 3
    config.steps = 800
    config.batch_size = 2
    config.checkpoint_every = 400

    config.data.height = 560
    config.data.crop = (560, 196)
    config.data.scale = (0.85, 1.2)
    config.data.colour = 0.2

    config.optimizer.learning_rate = 1e-3
    config.optimizer.encoder_rate_factor = 0.04
    config.optimizer.warmup = 0.05
    config.optimizer.beta2 = 0.99
    return config
