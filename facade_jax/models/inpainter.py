"""The generator that paints what an occluder hides, with or without the parse as its guide."""

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array

from facade_jax import ops
from facade_jax.models.base import BaseModel
from facade_jax.models.context import add_large_kernels
from facade_jax.models.layers import Conv, Features, Mode, activate, pad_to_multiple
from facade_jax.models.outputs import Painting
from facade_jax.models.vit import from_patches, to_patches

STRIDE = 8
RATES = (1, 2, 4)
LINE_DOUBT, CLASS_DOUBT = 6.0, 150.0
"""In pixels. A line's mean of fewer leans on its class's, and a class's on the whole image's."""


class Inpainter(BaseModel):
    """Its images hold red, green and blue from -1 to 1, an index into `classes`, and 1 if hidden.

    A U-Net corrects a first guess, which is each class's visible colour along a floor.
    """

    task, input_channels = "inpainting", 5
    other_use = "paints; it is for `inpaint --generator`"

    guided: bool = True
    """If false, the network does not see the parse."""
    features: int = 32
    """The U-Net's first level has this many channels."""

    @nn.compact
    def __call__(self, images: Features, mode: Mode) -> Painting:
        _, height, width, _ = images.shape
        images = pad_to_multiple(images, STRIDE)
        hidden = images[..., 4:] > 0.5
        colours = jnp.where(hidden, 0, images[..., :3])
        indices = images[..., 3:4].round() * self.guided
        guide = (indices == jnp.arange(len(self.classes) if self.guided else 1)).astype(jnp.float32)
        by_row, by_column = (
            jnp.where(hidden, guess, colours) for guess in _class_means(colours, guide, ~hidden)
        )

        def conv(x: Features, features: int, name: str, dilation: int = 1) -> Features:
            return activate(Conv(features, (3, 3), dilation=dilation, name=name)(x, mode), mode)

        x, skips = jnp.concatenate([by_row, by_column, hidden, guide], axis=-1), []
        for level in (1, 2, 3):
            x = Conv(level * self.features, name=f"down{level}")(to_patches(x, 2), mode)
            x = x + conv(activate(x, mode), level * self.features, f"down{level}_conv")
            skips.append(x)
        x = add_large_kernels(skips.pop(), mode)
        for rate in RATES:
            y = conv(x, x.shape[-1], f"context{rate}_conv1", rate)
            x = x + Conv(x.shape[-1], name=f"context{rate}_conv2")(y, mode)
        for level in (2, 1):
            x = Conv(level * self.features, name=f"up{level}")(activate(x, mode), mode)
            x = ops.upsample(x, 2) + skips.pop()
            x = x + conv(activate(x, mode), level * self.features, f"up{level}_conv")
        # Small at first, so that training starts from the guess.
        change = 0.1 * from_patches(Conv(4 * 3, (3, 3), name="colours")(x, mode), 2)
        return Painting(jnp.where(hidden, by_row + change, colours)[:, :height, :width])


def _class_means(colours: Features, guide: Features, visible: Array) -> list[Features]:
    """For each pixel, the mean visible colour of its class: in its row, and in its column."""
    known = jnp.concatenate([colours, visible], axis=-1)
    rows, columns = (jnp.einsum(f"bhwk,bhwc->b{axis}kc", guide, known) for axis in "hw")
    by_class = rows.sum(axis=1, keepdims=True)
    usual = _mean(by_class, _mean(by_class.sum(axis=2, keepdims=True), 0, 1), CLASS_DOUBT)
    return [
        jnp.einsum(f"bhwk,b{axis}kc->bhwc", guide, _mean(sums, usual, LINE_DOUBT))
        for axis, sums in zip("hw", (rows, columns), strict=True)
    ]


def _mean(sums: Array, otherwise: Array | float, doubt: float) -> Array:
    return (sums[..., :3] + doubt * otherwise) / (sums[..., 3:] + doubt)
