"""The RTFP paper's recipe on ECP: Segmenter-B/16 from an MAE, for 60 epochs. For a GPU or TPU.

    python -m facade_jax.train --config rtfp_ecp --config.data.root=ECP

The paper first continues the MAE on facades: train `mae`, and add
--config.pretrained=runs/mae/model.
"""

from ml_collections import ConfigDict

from facade_jax.training.config import base_config


def get_config() -> ConfigDict:
    config = base_config("segmenter")
    config.pretrained = "facebook/vit-mae-base"
    config.steps = 0
    config.epochs = 60
    config.batch_size = 4
    config.data.dataset = "ecp"
    config.data.split_file = "ecp_pflnet"
    config.data.split = "1"
    config.data.crop = (448, 448)
    config.optimizer.name = "adamw"
    config.optimizer.weight_decay = 0.01
    return config
