"""The whole network of "Deep Facade Parsing with Occlusions" (its Figure 2)."""

import flax.linen as nn
import jax
from jaxtyping import Array, Float

from facade_jax import ops
from facade_jax.errors import FacadeError, check_choice
from facade_jax.models import fusion
from facade_jax.models.context import ContextAggregation, Decoder
from facade_jax.models.layers import Conv, Features, Mode, pad_to_multiple
from facade_jax.models.outputs import Parsing
from facade_jax.models.resnet import VARIANTS, ResidualBlock, ResNet
from facade_jax.models.rpcnet import SIZE_MULTIPLE, PatternCompletion


class OcclusionHead(nn.Module):
    features: int = 256

    @nn.compact
    def __call__(self, x: Features, mode: Mode) -> Features:
        x = ResidualBlock(self.features, bottleneck=True, name="block")(x, mode)
        return ops.upsample(Conv(2, name="classifier")(x, mode), 8)


class OcclusionParser(nn.Module):
    classes: tuple[str, ...]
    encoder: str = "resnet50"
    encoder_width: int = 64
    features: int = 256
    """Channels of the context module, the decoder and the occlusion head."""
    rates: tuple[int, ...] = (12, 24, 36)
    iterations: int = 5
    """Of RPCNet; 0 leaves the completion out."""
    fusion: str = "hidden"
    freeze_encoder_statistics: bool = False
    """Keep the encoder's running statistics while training."""

    def __post_init__(self) -> None:
        check_choice("the encoder", self.encoder, VARIANTS)
        check_choice("fusion", self.fusion, fusion.FUSIONS)
        if not isinstance(self.iterations, int) or self.iterations < 0:
            raise FacadeError(f"iterations must be a whole number from 0, not {self.iterations}")
        super().__post_init__()

    @nn.compact
    def __call__(self, images: Float[Array, "batch height width 3"], mode: Mode) -> Parsing:
        _, height, width, _ = images.shape
        images = pad_to_multiple(images, SIZE_MULTIPLE)

        encoder = ResNet(self.encoder, self.encoder_width, name="encoder")
        learn_statistics = mode.train and not self.freeze_encoder_statistics
        fine, deep = encoder(images, mode._replace(train=learn_statistics))
        context = ContextAggregation(self.features, self.rates, name="context")(deep, mode)
        logits = Decoder(len(self.classes), self.features, name="decoder")(context, fine, mode)
        occlusion_logits = OcclusionHead(self.features, name="occlusion")(deep, mode)

        probabilities, pattern_logits = ops.softmax(logits), None
        if self.iterations:
            # The pattern loss would otherwise teach the head that unlabelled trees are visible.
            occlusion = jax.lax.stop_gradient(ops.softmax(occlusion_logits)[..., 1:])
            pattern = fusion.visible_pattern(probabilities, occlusion, self.classes)
            completion = PatternCompletion(self.iterations, name="completion")
            pattern_logits = completion(pattern, occlusion, mode)
            completed = ops.softmax(pattern_logits[-1])
            probabilities = fusion.fuse(
                probabilities, completed, occlusion, self.classes, self.fusion
            )

        parsing = Parsing(probabilities, logits, occlusion_logits, pattern_logits)
        return jax.tree.map(lambda x: x[..., :height, :width, :], parsing)
