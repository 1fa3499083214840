"""A row of `occluded` with the recipe of `rpcnet_ecp_cpu`: ResNet-18, for two CPU cores.

    python -m facade_jax.train --config occluded_cpu:ROW --config.data.root=ECP

The completion starts from the shipped one, which has seen the test photos of splits 3 to 5.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config(row: str = "rpcnet") -> ConfigDict:
    config, small = load_config(f"occluded:{row}"), load_config("rpcnet_ecp_cpu")
    for section, fields in {
        "model": ("encoder", "features", "freeze_encoder_statistics"),
        "data": ("height", "crop", "scale", "colour"),
        "optimizer": small.optimizer,
    }.items():
        config[section].update({field: small[section][field] for field in fields})
    config.steps, config.checkpoint_every = 600, small.checkpoint_every
    if config.model.get("iterations"):
        config.model.update(fusion="blend", pattern_stride=2)
        config.completion.update(start="default", pattern_steps=0, label_steps=0)
    return config
