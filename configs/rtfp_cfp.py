"""The RTFP paper's recipe on CFP, with 640 px crops. For a GPU or TPU.

python -m facade_jax.train --config rtfp_cfp --config.data.root=CFP
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    data = {"data.dataset": "cfp", "data.split_file": "", "data.split": "test"}
    return load_config("rtfp_ecp", data | {"data.crop": (640, 640)})
