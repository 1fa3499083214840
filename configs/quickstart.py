"""A tiny RPCNet on rendered facades. It needs no download, and a few minutes on two CPU cores.

python -m facade_jax.train --config quickstart
"""

from ml_collections import ConfigDict

from facade_jax.training.config import base_config


def get_config() -> ConfigDict:
    config = base_config("rpcnet")
    config.pretrained = ""
    config.model.encoder = "resnet18"
    config.model.encoder_width = 16
    config.model.features = 64
    config.model.rates = (2, 4, 6)
    config.model.fusion = "hidden"
    config.model.iterations = 1
    config.steps = 400
    config.batch_size = 4
    config.checkpoint_every = 100

    config.data.height = 160
    config.data.crop = (160, 128)
    config.data.scale = (0.9, 1.15)

    config.optimizer.name = "adamw"
    config.optimizer.learning_rate = 5e-3
    config.optimizer.warmup = 0.05
    config.optimizer.beta2 = 0.99
    return config
