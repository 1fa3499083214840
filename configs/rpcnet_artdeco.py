"""The RPCNet paper's three stages on Art-deco. For a GPU or TPU.

python -m facade_jax.train --config rpcnet_artdeco --config.data.root=ARTDECO
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    return load_config(
        "rpcnet_ecp", {"data.dataset": "artdeco", "data.split_file": "artdeco_rpcnet"}
    )
