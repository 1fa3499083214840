"""VGG16 at output stride 8: the last two poolings are left out, and the last stage dilates."""

import flax.linen as nn

from facade_jax import ops
from facade_jax.models.layers import Conv, Features, Mode, activate
from facade_jax.models.resnet import Encoding

STAGES = ((2, 1), (2, 2), (3, 4), (3, 8), (3, 8))
"""Each stage's convolutions, and its channels as a multiple of the first's."""


class VGG16(nn.Module):
    width: int = 64
    dilated: bool = True

    @nn.compact
    def __call__(self, x: Features, mode: Mode) -> Encoding:
        stages = []
        for stage, (count, multiple) in enumerate(STAGES, start=1):
            dilation = 2 if self.dilated and stage == len(STAGES) else 1
            x = ops.max_pool(x, 2) if stage > 1 and dilation == 1 else x
            for index in range(1, count + 1):
                name = f"stage{stage}_conv{index}"
                conv = Conv(self.width * multiple, (3, 3), dilation=dilation, name=name)
                x = activate(conv(x, mode), mode)
            stages.append(x)
        return Encoding(tuple(stages[1:]))
