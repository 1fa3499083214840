"""RPCNet on Art-deco, sized for two CPU cores.

python -m facade_jax.train --config rpcnet_artdeco_cpu --config.data.root=ARTDECO

docs/papers.md has its score.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    data = {"data.dataset": "artdeco", "data.split_file": "artdeco_rpcnet"}
    return load_config("rpcnet_ecp_cpu", data)
