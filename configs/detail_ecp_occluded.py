"""`detail_ecp` with occluders pasted in, and the shipped completion after it.

    python -m facade_jax.train --config detail_ecp_occluded --config.data.root=ECP \\
        --config.data.cutouts=hslu=HSLU

docs/papers.md has its scores. The completion has seen the test photos of splits 3 to 5.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config() -> ConfigDict:
    config = load_config("detail_ecp")
    config.steps = 1600
    config.plug_in_completion = True
    config.data.height = 672
    config.data.crop = (672, 192)
    config.data.occluder_probability, config.data.hidden_share = 0.75, (0.15, 0.6)
    return config
