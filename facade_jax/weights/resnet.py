"""ResNet weights under timm's and torchvision's names, or under transformers'."""

import re

from facade_jax.weights.tensors import Tensors, foreign

_TRANSFORMERS_TO_TIMM = [
    (r"^resnet\.", ""),
    (r"^embedder\.embedder\.convolution", "conv1"),
    (r"^embedder\.embedder\.normalization", "bn1"),
    (r"^encoder\.stages\.(\d)\.layers", lambda match: f"layer{int(match[1]) + 1}"),
    (r"layer\.(\d)\.convolution", lambda match: f"conv{int(match[1]) + 1}"),
    (r"layer\.(\d)\.normalization", lambda match: f"bn{int(match[1]) + 1}"),
    (r"shortcut\.convolution", "downsample.0"),
    (r"shortcut\.normalization", "downsample.1"),
]
_LAYER = re.compile(r"(?:layer(\d)\.(\d+)\.)?(conv\d|bn\d|downsample\.\d)\.(\w+)")
_NOT_ENCODER = re.compile(r"(fc|classifier)\.|.*num_batches_tracked")
_VARIABLES = {
    "weight": "params/{}/scale",
    "bias": "params/{}/bias",
    "running_mean": "batch_stats/{}/mean",
    "running_var": "batch_stats/{}/variance",
}


def convert_resnet(tensors: Tensors) -> Tensors:
    """The same weights under the names, and in the layout, of an `encoder` that is a ResNet."""
    converted = {}
    for name, tensor in tensors.items():
        for pattern, replacement in _TRANSFORMERS_TO_TIMM:
            name = re.sub(pattern, replacement, name)  # type: ignore[call-overload]
        if _NOT_ENCODER.match(name):
            continue
        match = _LAYER.fullmatch(name)
        if not match or match[4] not in _VARIABLES:
            converted[foreign(name)] = tensor
            continue
        stage, block, layer, variable = match.groups()
        layer = "shortcut" if layer.startswith("downsample") else f"conv{layer[-1]}"
        path = f"encoder/stage{stage}_block{int(block) + 1}/{layer}" if stage else "encoder/stem"
        if tensor.ndim == 4:
            converted[f"params/{path}/kernel"] = tensor.transpose(2, 3, 1, 0)
        else:
            converted[_VARIABLES[variable].format(path)] = tensor
    return converted
