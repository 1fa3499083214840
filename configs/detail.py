"""The recipe that every config of the detail architecture starts from, on rendered facades."""

from ml_collections import ConfigDict

from facade_jax.training.config import base_config


def get_config() -> ConfigDict:
    config = base_config("detail")
    config.steps = 400
    config.overlap_loss = 1.0

    config.data.height = 608
    config.data.crop = (608, 224)
    config.data.scale = (0.85, 1.2)
    config.data.stretch = 0.2
    config.data.colour = 0.2

    config.optimizer.name = "adamw"
    config.optimizer.learning_rate = 1e-3
    config.optimizer.encoder_rate_factor = 0.04
    config.optimizer.warmup = 0.05
    config.optimizer.weight_decay = 0.02
    config.optimizer.beta2 = 0.99
    return config
