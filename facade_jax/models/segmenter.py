"""Segmenter (Strudel et al., 2021), the network of RTFP: a ViT and a mask transformer."""

import flax.linen as nn
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float

from facade_jax import ops
from facade_jax.models.layers import Features, Mode, pad_to_multiple
from facade_jax.models.outputs import Parsing
from facade_jax.models.transformer import Dense, Tokens, Transformer, small_normal
from facade_jax.models.vit import WithTransformerDecoder, patch_grid


class MaskTransformer(nn.Module):
    """Learns a token for each class, and scores each patch by its likeness to those tokens."""

    class_count: int
    width: int
    blocks: Transformer

    @nn.compact
    def __call__(self, patches: Tokens, mode: Mode) -> Float[Array, "batch patches classes"]:
        batch, count, _ = patches.shape
        classes = self.param("class_tokens", small_normal, (self.class_count, self.width))
        classes = jnp.broadcast_to(classes, (batch, *classes.shape))
        x = jnp.concatenate([Dense(self.width, name="embed")(patches, mode), classes], axis=1)
        x = self.blocks(x, mode)
        patches = _unit(Dense(self.width, use_bias=False, name="patch_out")(x[:, :count], mode))
        classes = _unit(Dense(self.width, use_bias=False, name="class_out")(x[:, count:], mode))
        return nn.LayerNorm(1e-5, name="mask_norm")(patches @ classes.mT)


def _unit(x: Array) -> Array:
    return x * lax.rsqrt(jnp.square(x).sum(axis=-1, keepdims=True) + 1e-12)


class Segmenter(WithTransformerDecoder):
    @nn.compact
    def __call__(self, images: Features, mode: Mode) -> Parsing:
        batch, height, width, _ = images.shape
        patches = self.make_encoder()(pad_to_multiple(images, self.patch), mode)[:, 1:]
        decoder = MaskTransformer(
            len(self.classes), self.decoder_width, self.make_decoder_blocks(), name="decoder"
        )
        masks = decoder(patches, mode).reshape(batch, *patch_grid((height, width), self.patch), -1)
        logits = ops.upsample(masks, self.patch)[:, :height, :width]
        return Parsing(ops.softmax(logits), logits)
