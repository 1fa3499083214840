"""VGG16's weights under timm's and torchvision's names."""

from facade_jax.models.vgg import STAGES
from facade_jax.weights.tensors import Tensors, foreign


def convert_vgg(tensors: Tensors) -> Tensors:
    """The convolutions, under the names and in the layout of an `encoder` that is a VGG16."""
    paths, layer = {}, 0
    for stage, (count, _) in enumerate(STAGES, start=1):
        for index in range(1, count + 1):
            path = f"params/encoder/stage{stage}_conv{index}"
            paths[f"features.{layer}.weight"] = f"{path}/kernel"
            paths[f"features.{layer}.bias"] = f"{path}/bias"
            layer += 2  # Its ReLU is numbered too, and so is the pooling after each stage.
        layer += 1
    return {
        paths.get(name, foreign(name)): x.transpose(2, 3, 1, 0) if x.ndim == 4 else x
        for name, x in tensors.items()
        if not name.startswith(("pre_logits.", "head.", "classifier."))
    }
