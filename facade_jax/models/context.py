"""The coarse segmentation branch: context aggregation and the decoder."""

import flax.linen as nn
import jax.numpy as jnp

from facade_jax import ops
from facade_jax.models.layers import Conv, Features, Mode, activate

LARGE_KERNEL = 15


def image_mean(x: Features) -> Features:
    return x.mean(axis=(1, 2), keepdims=True, dtype=jnp.float32)


class AtrousPyramid(nn.Module):
    """ASPP: a 1x1, three dilated 3x3s and an image-level feature, joined and reduced."""

    features: int = 256
    rates: tuple[int, ...] = (12, 24, 36)

    @nn.compact
    def __call__(self, x: Features, mode: Mode) -> Features:
        convs = [Conv(self.features, norm=True, name="point")] + [
            Conv(self.features, (3, 3), dilation=rate, norm=True, name=f"atrous{index + 1}")
            for index, rate in enumerate(self.rates)
        ]
        branches = [activate(conv(x, mode), mode) for conv in convs]
        # Not normalised: a batch of 2 has only two values a channel here.
        image = activate(Conv(self.features, name="image")(image_mean(x), mode), mode)
        branches.append(jnp.broadcast_to(image, branches[0].shape))
        joined = jnp.concatenate(branches, axis=-1)
        return activate(Conv(self.features, norm=True, name="reduce")(joined, mode), mode)


def add_large_kernels(x: Features, mode: Mode) -> Features:
    """Residual 1-D kernels that look along a floor and along a column, in the calling module."""
    row = Conv(x.shape[-1], (1, LARGE_KERNEL), name="row")(x, mode)
    column = Conv(x.shape[-1], (LARGE_KERNEL, 1), name="column")(x, mode)
    return x + nn.relu(row) + nn.relu(column)


class ContextAggregation(nn.Module):
    """ASPP, then the large kernels."""

    features: int = 256
    rates: tuple[int, ...] = (12, 24, 36)

    @nn.compact
    def __call__(self, x: Features, mode: Mode) -> Features:
        x = AtrousPyramid(self.features, self.rates, name="pyramid")(x, mode)
        return add_large_kernels(x, mode)


class Decoder(nn.Module):
    """Sharpens the stride-8 context with stride-4 features, and classifies each pixel."""

    class_count: int
    features: int = 256

    @nn.compact
    def __call__(self, context: Features, fine: Features, mode: Mode) -> Features:
        fine = activate(Conv(48, norm=True, name="fine")(fine, mode), mode)
        x = jnp.concatenate([ops.upsample(context, 2).astype(mode.dtype), fine], axis=-1)
        for name in ("conv1", "conv2"):
            x = activate(Conv(self.features, (3, 3), norm=True, name=name)(x, mode), mode)
        return ops.upsample(Conv(self.class_count, name="classifier")(x, mode), 4)


class PlainHead(nn.Module):
    """Classifies the stride-8 features with no context of its own, as an FCN does."""

    class_count: int
    features: int = 256

    @nn.compact
    def __call__(self, x: Features, mode: Mode) -> Features:
        x = activate(Conv(self.features, (3, 3), norm=True, name="conv")(x, mode), mode)
        return ops.upsample(Conv(self.class_count, name="classifier")(x, mode), 8)
