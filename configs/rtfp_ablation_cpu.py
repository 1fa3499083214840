"""The variants of `rtfp_ablation`, at a few minutes each on two CPU cores.

    python -m facade_jax.train --config rtfp_ablation_cpu:tiny,16,random --config.data.root=ECP

benchmarks/records/papers.md has their scores.
"""

from ml_collections import ConfigDict

from facade_jax import load_config


def get_config(variant: str = "tiny,16,imagenet") -> ConfigDict:
    chosen, config = load_config(f"rtfp_ablation:{variant}"), load_config("rtfp_ecp_cpu")
    config.pretrained = chosen.pretrained
    config.model.encoder = chosen.model.encoder
    config.model.patch = chosen.model.patch
    config.steps = 400
    config.data.height = 512
    config.data.crop = (512, 192)
    config.optimizer.encoder_rate_factor = 0.2
    return config
