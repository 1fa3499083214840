"""VGG16's weights under timm's and torchvision's names."""

from facade_jax.models.vgg import STAGES
from facade_jax.weights.tensors import Tensors


def convert_vgg(tensors: Tensors) -> Tensors:
    """The convolutions, under the names and in the layout of an `encoder` that is a VGG16."""
    converted, layer = {}, 0
    for stage, (count, _) in enumerate(STAGES, start=1):
        for index in range(1, count + 1):
            path, source = f"params/encoder/stage{stage}_conv{index}", f"features.{layer}"
            if f"{source}.weight" in tensors:
                converted[f"{path}/kernel"] = tensors[f"{source}.weight"].transpose(2, 3, 1, 0)
                converted[f"{path}/bias"] = tensors[f"{source}.bias"]
            layer += 2  # Its ReLU is numbered too, and so is the pooling after each stage.
        layer += 1
    return converted
