"""The RPCNet paper's joint training on ECP: ResNet-50 and 512 px crops. For a GPU or TPU.

python -m facade_jax.train --config rpcnet_ecp --config.data.root=ECP
"""

from ml_collections import ConfigDict

from facade_jax.training.config import base_config


def get_config() -> ConfigDict:
    config = base_config("rpcnet")
    config.model.fusion = "paper"
    config.data.dataset = "ecp"
    config.data.split_file = "ecp_pflnet"
    config.data.split = "1"
    config.data.occluder_probability = 0.5
    return config
