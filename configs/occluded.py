"""A row of the RPCNet paper's tables, trained with occluders pasted in. For a GPU or TPU.

    python -m facade_jax.train --config occluded:ROW --config.data.root=ECP

ROW is a baseline (fcn, unet, pspnet, deeplabv3plus), or the FCN with context aggregation (fcn+ca),
with pattern completion (fcn+rp), or with both (rpcnet). Add --config.model.encoder=vgg16 for VGG16.
"""

from ml_collections import ConfigDict

from facade_jax import load_config
from facade_jax.errors import check_choice
from facade_jax.training.config import base_config

BASELINES = ("fcn", "unet", "pspnet", "deeplabv3plus")
ABLATIONS = {"fcn+rp": (False, 5), "fcn+ca": (True, 0), "rpcnet": (True, 5)}
"""Whether context is aggregated, and the iterations of the completion."""


def get_config(row: str = "rpcnet") -> ConfigDict:
    check_choice("the row", row, (*BASELINES, *ABLATIONS))
    config = load_config("rpcnet_ecp")
    config.data.occluder_probability, config.data.hidden_share = 0.7, (0.2, 0.6)
    with config.unlocked():
        if row in BASELINES:
            config.model = base_config(row).model
            del config.completion
        else:
            config.model.aggregate_context, config.model.iterations = ABLATIONS[row]
        if row == "fcn+ca":
            config.completion.pattern_steps = config.completion.label_steps = 0
    return config
