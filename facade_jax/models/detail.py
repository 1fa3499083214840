"""The default model: a pretrained ViT for meaning, and a light convolutional path for detail."""

from functools import partial

import flax.linen as nn

from facade_jax import ops
from facade_jax.errors import FacadeError
from facade_jax.models.context import add_large_kernels
from facade_jax.models.layers import NORM_EPSILON, Conv, Features, Mode, activate, pad_to_multiple
from facade_jax.models.outputs import Parsing
from facade_jax.models.transformer import Dense, LayerNorm, LoRA
from facade_jax.models.vit import OnViT, from_patches, patch_grid

STRIDE = 4
"""Of the decoder's finest features."""
LEVELS = 4
"""How many of the encoder's blocks, evenly spaced, feed the decoder."""


class Stem(nn.Module):
    """Edges at stride 4, which a patch is too coarse to place."""

    features: int

    @nn.compact
    def __call__(self, images: Features, mode: Mode) -> Features:
        x = Conv(self.features // 2, (5, 5), stride=STRIDE, name="conv1")(images, mode)
        return Conv(self.features, (3, 3), name="conv2")(activate(x, mode), mode)


class DetailDecoder(nn.Module):
    class_count: int
    context_features: int
    features: int

    @nn.compact
    def __call__(self, images: Features, grid: Features, mode: Mode) -> tuple[Features, Features]:
        """The logits of the classes and of occlusion, at stride 4."""
        factor = images.shape[1] // grid.shape[1] // STRIDE
        # Batch statistics would be no use: two crops from two cities have little in common.
        norm = partial(LayerNorm, NORM_EPSILON)
        context = nn.relu(Dense(self.context_features, name="reduce")(grid, mode))
        context = add_large_kernels(norm(name="reduce_norm")(context, mode), mode)
        context = norm(name="context_norm")(context, mode)

        # A token knows what lies where within its patch, which upsampling alone would lose.
        within = Dense(factor**2 * self.features, name="within")(context, mode)
        between = Conv(self.features, (3, 3), name="between")(context, mode)
        x = from_patches(within, factor) + ops.upsample(between, factor)
        x = norm(name="norm")(nn.relu(x + Stem(self.features, name="stem")(images, mode)), mode)
        y = activate(Conv(self.features, (3, 3), name="conv1")(x, mode), mode)
        x = activate(x + Conv(self.features, (3, 3), name="conv2")(y, mode), mode)
        logits = Conv(self.class_count, name="classifier")(x, mode)
        return logits, Conv(2, name="occlusion")(x, mode)


class DetailParser(OnViT):
    finds_occluders = True

    encoder: str = "dinov2_small"
    """It names the ViT: `dinov2_small`, or any other of `segmenter`'s."""
    context_features: int = 192
    """The context module has this many channels."""
    features: int = 64
    """The decoder has this many channels at stride 4."""
    rank: int = 32
    """Each frozen kernel of the encoder learns a LoRA update of this rank; 0 trains the kernels."""
    frozen_blocks: int = 3
    """So many of the encoder's first blocks learn nothing, and need no backward pass."""

    def __post_init__(self) -> None:
        if self.patch % STRIDE:
            raise FacadeError(f"patch must be a multiple of {STRIDE}, not {self.patch}")
        super().__post_init__()

    @nn.compact
    def __call__(self, images: Features, mode: Mode) -> Parsing:
        batch, height, width, _ = images.shape
        images = pad_to_multiple(images, self.patch)
        encoder = self.make_encoder(levels=LEVELS, lora=LoRA(self.rank, self.frozen_blocks))
        grid = encoder(images, mode)[:, 1:]
        grid = grid.reshape(batch, *patch_grid((height, width), self.patch), -1)
        decoder = DetailDecoder(
            len(self.classes), self.context_features, self.features, name="decoder"
        )
        logits, occlusion_logits = (
            ops.upsample(x, STRIDE)[:, :height, :width] for x in decoder(images, grid, mode)
        )
        return Parsing(ops.softmax(logits), logits, occlusion_logits)
