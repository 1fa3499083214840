"""RPCNet on ECP, sized for two CPU cores: ResNet-18 on full-height strips.

    python -m facade_jax.train --config rpcnet_ecp_cpu --config.data.root=ECP

docs/papers.md has its score.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    config = load_config("rpcnet_ecp")
    config.model.encoder = "resnet18"
    config.model.features = 128
    config.model.iterations = 2
    config.model.fusion = "hidden"
    config.model.freeze_encoder_statistics = True
    config.completion.update(pattern_steps=0, label_steps=0, batch_size=4, learning_rate=1e-3)
    config.steps = 1200
    config.checkpoint_every = 200
    config.evaluate_every = 400

    # A strip holds every floor, so the network learns what belongs at which height.
    config.data.height = 576
    config.data.crop = (576, 192)
    config.data.scale = (0.85, 1.2)
    config.data.colour = 0.2
    config.data.occluder_probability = 0.3

    config.optimizer.name = "adamw"
    config.optimizer.learning_rate = 2e-3
    config.optimizer.encoder_rate_factor = 0.1
    config.optimizer.warmup = 0.04
    config.optimizer.weight_decay = 0.01
    config.optimizer.beta2 = 0.99
    return config
