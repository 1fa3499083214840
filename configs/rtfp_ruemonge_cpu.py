"""A Segmenter on RueMonge 2014, sized for two CPU cores.

    python -m facade_jax.train --config rtfp_ruemonge_cpu --config.data.root=RUEMONGE

docs/papers.md has its score.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    config = load_config("rtfp_ecp_cpu")
    config.data.dataset = "ruemonge"
    config.data.split_file = ""
    config.data.split = "val"
    config.data.height = 672
    config.data.crop = (336, 336)
    return config
