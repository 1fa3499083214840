"""The four general segmentation networks that the RPCNet paper compares itself with."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from facade_jax import ops
from facade_jax.models.context import AtrousPyramid, Decoder, PlainHead
from facade_jax.models.encoders import OnConvNet
from facade_jax.models.layers import Conv, Features, Mode, activate, pad_to_multiple
from facade_jax.models.outputs import Parsing


class Baseline(OnConvNet):
    @nn.compact
    def __call__(self, images: Features, mode: Mode) -> Parsing:
        _, height, width, _ = images.shape
        logits = self.segment(pad_to_multiple(images, 32), mode)[:, :height, :width]
        return Parsing(ops.softmax(logits), logits)

    @nn.nowrap
    def segment(self, images: Features, mode: Mode) -> Features:
        raise NotImplementedError


class FCN(Baseline):
    """Long et al. 2015, on a dilated encoder."""

    @nn.nowrap
    def segment(self, images: Features, mode: Mode) -> Features:
        head = PlainHead(len(self.classes), self.features, name="decoder")
        return head(self.encode(images, mode).deep, mode)


class PSPNet(Baseline):
    """Zhao et al. 2017: the features' means over coarse grids, laid beside them."""

    bins: tuple[int, ...] = (1, 2, 3, 6)
    """Each grid of the pyramid pooling has so many bins a side."""

    @nn.nowrap
    def segment(self, images: Features, mode: Mode) -> Features:
        deep = self.encode(images, mode).deep
        branches = [deep]
        for count in self.bins:
            rows, columns = (_averaging(side, count) for side in deep.shape[1:3])
            pooled = jnp.einsum("ih,jw,bhwc->bijc", rows, columns, deep)
            # Not normalised: a batch of 2 has as few as two values a channel here.
            reduce = Conv(deep.shape[-1] // len(self.bins), name=f"pool{count}")
            pooled = nn.relu(reduce(pooled, mode))
            spread = jax.image.resize(pooled, (*deep.shape[:3], pooled.shape[-1]), "linear")
            branches.append(spread.astype(deep.dtype))
        head = PlainHead(len(self.classes), self.features, name="decoder")
        return head(jnp.concatenate(branches, axis=-1), mode)


def _averaging(side: int, count: int) -> np.ndarray:
    """(count, side): each row averages one bin. Bins overlap where they do not divide the side."""
    bins, pixels = np.arange(count)[:, None], np.arange(side)
    inside = (pixels >= bins * side // count) & (pixels * count < (bins + 1) * side)
    return (inside / inside.sum(axis=1, keepdims=True)).astype(np.float32)


class DeepLabV3Plus(Baseline):
    """Chen et al. 2018: RPCNet's segmentation branch without the large kernels."""

    rates: tuple[int, ...] = (12, 24, 36)
    """The atrous pyramid (ASPP) dilates its kernels by these rates."""

    @nn.nowrap
    def segment(self, images: Features, mode: Mode) -> Features:
        encoding = self.encode(images, mode)
        context = AtrousPyramid(self.features, self.rates, name="pyramid")(encoding.deep, mode)
        decoder = Decoder(len(self.classes), self.features, name="decoder")
        return decoder(context, encoding.fine, mode)


class UNet(Baseline):
    """Ronneberger et al. 2015, on the same pretrained encoder as the others, undilated."""

    @nn.nowrap
    def segment(self, images: Features, mode: Mode) -> Features:
        *skips, x = self.encode(images, mode, dilated=False).stages
        for level, skip in enumerate(reversed(skips)):
            x = jnp.concatenate([ops.upsample(x, 2).astype(skip.dtype), skip], axis=-1)
            for name in (f"up{level + 1}_conv1", f"up{level + 1}_conv2"):
                conv = Conv(max(4, self.features >> level), (3, 3), norm=True, name=name)
                x = activate(conv(x, mode), mode)
        return ops.upsample(Conv(len(self.classes), name="classifier")(x, mode), 2)
