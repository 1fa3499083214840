"""The whole network of "Deep Facade Parsing with Occlusions" (its Figure 2)."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from facade_jax import ops
from facade_jax.errors import check_choice
from facade_jax.models import fusion
from facade_jax.models.context import ContextAggregation, Decoder, PlainHead
from facade_jax.models.encoders import OnConvNet
from facade_jax.models.layers import Conv, Features, Mode, pad_to_multiple
from facade_jax.models.outputs import Parsing
from facade_jax.models.resnet import ResidualBlock
from facade_jax.models.rpcnet import (
    SIZE_MULTIPLE,
    Occlusion,
    Pattern,
    PatternCompletion,
    check_iterations,
)


class OcclusionHead(nn.Module):
    features: int = 256

    @nn.compact
    def __call__(self, x: Features, mode: Mode) -> Features:
        x = ResidualBlock(self.features, bottleneck=True, name="block")(x, mode)
        return ops.upsample(Conv(2, name="classifier")(x, mode), 8)


class OcclusionParser(OnConvNet):
    finds_occluders = has_completion = True

    rates: tuple[int, ...] = (12, 24, 36)
    """The atrous pyramid (ASPP) dilates its kernels by these rates."""
    aggregate_context: bool = True
    """If false, the segmentation branch is a plain FCN."""
    iterations: int = 5
    """RPCNet runs this many times, with the same weights; 0 leaves the completion out."""
    pattern_stride: int = 1
    """RPCNet works on the pattern shrunk by this factor: 1, 2 or 4."""
    fusion: str = fusion.DEFAULT
    """The completed pattern is put back by this rule: `blend`, `hidden` or `paper`."""
    repeats_as: tuple[str, ...] = ()
    """A saved model's record of each class's channel in RPCNet, by name. Else its role says."""

    def __post_init__(self) -> None:
        check_choice("fusion", self.fusion, fusion.FUSIONS)
        check_choice("pattern_stride", self.pattern_stride, (1, 2, 4))
        check_iterations(self.iterations, lowest=0)
        super().__post_init__()

    @nn.compact
    def __call__(self, images: Float[Array, "batch height width 3"], mode: Mode) -> Parsing:
        _, height, width, _ = images.shape
        encoding = self.encode(pad_to_multiple(images, SIZE_MULTIPLE), mode)
        deep, count = encoding.deep, len(self.classes)
        if self.aggregate_context:
            context = ContextAggregation(self.features, self.rates, name="context")(deep, mode)
            logits = Decoder(count, self.features, name="decoder")(context, encoding.fine, mode)
        else:
            logits = PlainHead(count, self.features, name="decoder")(deep, mode)
        occlusion_logits = OcclusionHead(self.features, name="occlusion")(deep, mode)

        probabilities, pattern_logits = ops.softmax(logits), None
        if self.iterations:
            # The pattern loss would otherwise teach the head that unlabelled trees are visible.
            occlusion = jax.lax.stop_gradient(ops.softmax(occlusion_logits)[..., 1:])
            names = self.repeats_as or self.classes
            pattern = fusion.visible_pattern(probabilities, occlusion, names)
            pattern_logits = self._complete(pattern, occlusion, mode)
            completed = ops.softmax(pattern_logits[-1])
            probabilities = fusion.fuse(probabilities, completed, occlusion, names, self.fusion)

        parsing = Parsing(probabilities, logits, occlusion_logits, pattern_logits)
        return jax.tree.map(lambda x: x[..., :height, :width, :], parsing)

    @nn.nowrap
    def _complete(self, pattern: Pattern, occlusion: Occlusion, mode: Mode) -> Array:
        completion = PatternCompletion(self.iterations, name="completion")
        if (stride := self.pattern_stride) == 1:
            return completion(pattern, occlusion, mode)
        batch, height, width, _ = pattern.shape
        blocks = batch, height // stride, stride, width // stride, stride, -1
        pattern, occlusion = (
            pad_to_multiple(x.reshape(blocks).mean(axis=(2, 4)), SIZE_MULTIPLE)
            for x in (pattern, occlusion)
        )
        logits = completion(pattern, occlusion, mode)
        return jnp.stack([ops.upsample(x, stride)[:, :height, :width] for x in logits])
