"""The RTFP paper's recipe on RueMonge 2014. For a GPU or TPU.

python -m facade_jax.train --config rtfp_ruemonge --config.data.root=RUEMONGE
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    data = {"data.dataset": "ruemonge", "data.split_file": "", "data.split": "val"}
    return load_config("rtfp_ecp", data)
