"""ResNet at output stride 8: the last two stages dilate instead of striding."""

from typing import NamedTuple

import flax.linen as nn

from facade_jax import ops
from facade_jax.models.layers import Conv, Features, Mode, activate


class ResNetSize(NamedTuple):
    blocks: tuple[int, int, int, int]
    bottleneck: bool


VARIANTS = {
    "resnet18": ResNetSize((2, 2, 2, 2), bottleneck=False),
    "resnet34": ResNetSize((3, 4, 6, 3), bottleneck=False),
    "resnet50": ResNetSize((3, 4, 6, 3), bottleneck=True),
    "resnet101": ResNetSize((3, 4, 23, 3), bottleneck=True),
}


class Encoding(NamedTuple):
    stages: tuple[Features, ...]
    """From stride 2. Each has twice the stride of the one before, unless it is dilated."""

    @property
    def fine(self) -> Features:
        """At stride 4."""
        return self.stages[1]

    @property
    def deep(self) -> Features:
        return self.stages[-1]


class ResidualBlock(nn.Module):
    features: int
    bottleneck: bool
    stride: int = 1
    dilations: tuple[int, int] = (1, 1)
    """Of the first 3x3 convolution and of the second, which a bottleneck does not have."""

    @nn.compact
    def __call__(self, x: Features, mode: Mode) -> Features:
        first, second = self.dilations
        if self.bottleneck:
            width = self.features // 4
            y = activate(Conv(width, norm=True, name="conv1")(x, mode), mode)
            y = Conv(width, (3, 3), self.stride, first, norm=True, name="conv2")(y, mode)
            y = Conv(self.features, norm=True, name="conv3")(activate(y, mode), mode)
        else:
            y = Conv(self.features, (3, 3), self.stride, first, norm=True, name="conv1")(x, mode)
            y = activate(y, mode)
            y = Conv(self.features, (3, 3), 1, second, norm=True, name="conv2")(y, mode)
        if self.stride > 1 or x.shape[-1] != self.features:
            x = Conv(self.features, stride=self.stride, norm=True, name="shortcut")(x, mode)
        return activate(x + y, mode)


class ResNet(nn.Module):
    variant: str = "resnet50"
    width: int = 64
    """Of the first stage. ImageNet weights need 64."""
    dilated: bool = True
    """False gives the classifier's own stride of 32."""

    @nn.compact
    def __call__(self, x: Features, mode: Mode) -> Encoding:
        blocks, bottleneck = VARIANTS[self.variant]
        x = Conv(self.width, (7, 7), stride=2, norm=True, name="stem")(x, mode)
        stages = [activate(x, mode)]
        x = ops.max_pool(stages[0], 3)
        dilation = 1
        for stage, count in enumerate(blocks):
            features = self.width * 2**stage * (4 if bottleneck else 1)
            for block in range(count):
                stride = 2 if stage > 0 and block == 0 else 1
                # The convolution that loses its stride keeps its dilation, and all later ones
                # double theirs. Every second output is then exactly the ImageNet network's.
                before = dilation
                if self.dilated and stage >= 2:
                    stride, dilation = 1, dilation * stride
                name, dilations = f"stage{stage + 1}_block{block + 1}", (before, dilation)
                x = ResidualBlock(features, bottleneck, stride, dilations, name=name)(x, mode)
            stages.append(x)
        return Encoding(tuple(stages))
