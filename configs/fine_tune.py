"""The default model, fine-tuned on a folder of your own labelled photos, with your own classes.

    python -m facade_jax.train --config fine_tune --config.data.root=FOLDER

docs/train.md describes the folder. Twenty photos are enough. `fine_tune:MODEL` trains another
model on it, from ImageNet: segmenter, rpcnet, fcn, unet, pspnet or deeplabv3plus.
"""

from ml_collections import ConfigDict

from facade_jax import load_config
from facade_jax.errors import check_choice

OTHERS = {"segmenter": "rtfp_ecp_cpu"} | {
    name: f"occluded_cpu:{name}" for name in ("rpcnet", "fcn", "unet", "pspnet", "deeplabv3plus")
}


def get_config(model: str = "detail") -> ConfigDict:
    check_choice("the model", model, ("detail", *OTHERS))
    config = load_config(OTHERS.get(model, "facade"))
    if model == "detail":
        config.pretrained = "facade"
        config.steps = 400
        config.optimizer.learning_rate = 5e-4

    data = config.data
    data.dataset = "folder"
    data.split_file = data.split = ""
    data.validation = 0
    data.hidden_share = (0.0, 0.0)
    data.oblique_probability = data.dusk_probability = data.scenery_probability = 0.0
    # Without any, the occlusion head would slowly forget its job.
    data.occluder_probability = 0.15
    return config
