"""The RPCNet paper's three stages on ECP: ResNet-50 and 512 px crops. For a GPU or TPU.

python -m facade_jax.train --config rpcnet_ecp --config.data.root=ECP
"""

from ml_collections import ConfigDict

from facade_jax.training.config import base_config


def get_config() -> ConfigDict:
    config = base_config("rpcnet")
    config.model.fusion = "paper"
    config.completion.update(pattern_steps=5000, label_steps=10_000)
    config.completion.update(batch_size=2, learning_rate=1e-4)
    config.data.dataset = "ecp"
    config.data.split_file = "ecp_pflnet"
    config.data.split = "1"
    config.data.occluder_probability = 0.5
    return config
