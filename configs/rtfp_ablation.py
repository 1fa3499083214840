"""The RTFP paper's ablations on ECP (Figure 7 and Table 9). For a GPU or TPU.

    python -m facade_jax.train --config rtfp_ablation:small,32,imagenet --config.data.root=ECP

The variant is SIZE,PATCH,START. SIZE is tiny, small, base or large; PATCH is 8, 16 or 32; START
is random, imagenet, or the folder of a trained MAE of that size.
"""

from ml_collections import ConfigDict

from facade_jax import FacadeError, load_config

STARTS = {"random": "", "imagenet": "default"}


def get_config(variant: str = "base,16,imagenet") -> ConfigDict:
    if variant.count(",") < 2:
        raise FacadeError(f"the variant {variant!r} is not SIZE,PATCH,START, as in tiny,16,random")
    size, patch, start = variant.split(",", maxsplit=2)
    fields = {"model.encoder": f"vit_{size}", "model.patch": patch}
    return load_config("rtfp_ecp", fields | {"pretrained": STARTS.get(start, start)})
