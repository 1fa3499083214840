"""The masked autoencoder (He et al., 2022), with which RTFP pre-trains its ViT on facades."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from facade_jax.errors import FacadeError
from facade_jax.models.layers import Features, Mode, pad_to_multiple
from facade_jax.models.transformer import Dense, Tokens, Transformer, small_normal
from facade_jax.models.vit import Positions, WithTransformerDecoder, patch_grid, to_patches


class Reconstruction(NamedTuple):
    predicted: Float[Array, "batch patches values"]
    target: Float[Array, "batch patches values"]
    masked: Bool[Array, "batch patches"]


class PixelDecoder(nn.Module):
    width: int
    outputs: int
    stored_grid: tuple[int, int]
    blocks: Transformer

    @nn.compact
    def __call__(
        self, visible: Tokens, rank: Int[Array, "batch patches"], grid: tuple[int, int], mode: Mode
    ) -> Tokens:
        """`rank` is each patch's place among the visible ones; beyond them it is masked."""
        x = Dense(self.width, name="embed")(visible, mode)
        class_token, x = x[:, :1], x[:, 1:]
        mask_token = self.param("mask_token", small_normal, (self.width,))
        restored = jnp.take_along_axis(x, rank[..., None], axis=1, mode="clip")
        x = jnp.where(rank[..., None] < x.shape[1], restored, mask_token)
        x += Positions(self.stored_grid, fixed=True, name="positions")(grid, self.width)
        x = self.blocks(jnp.concatenate([class_token, x], axis=1), mode)
        return Dense(self.outputs, name="pixels")(x[:, 1:], mode)


class MaskedAutoencoder(WithTransformerDecoder):
    task, other_use = "pretraining", "has no classes; an MAE is for config.pretrained"

    decoder_depth: int = 8
    """The decoder has this many blocks."""
    decoder_heads: int = 16
    """Each block of the decoder has this many attention heads."""
    mask_ratio: float = 0.75
    """This share of the patches is masked."""
    normalise_patches: bool = False
    """If true, each patch is predicted with its own mean and contrast taken out."""

    def __post_init__(self) -> None:
        if not 0 < self.mask_ratio < 1:
            raise FacadeError(f"mask_ratio must be between 0 and 1, not {self.mask_ratio}")
        super().__post_init__()

    @nn.compact
    def __call__(
        self, images: Features, mode: Mode, noise: Float[Array, "batch patches"] | None = None
    ) -> Reconstruction:
        """The patches with the least noise stay visible, and only they enter the encoder."""
        images = pad_to_multiple(images, self.patch)
        target = to_patches(images, self.patch)
        batch, rows, columns, values = target.shape
        target = target.reshape(batch, rows * columns, values)
        order = jnp.argsort(jnp.zeros(target.shape[:2]) if noise is None else noise, axis=1)
        rank, kept = jnp.argsort(order, axis=1), max(1, int(rows * columns * (1 - self.mask_ratio)))

        visible = self.make_encoder(fixed_positions=True)(images, mode, keep=order[:, :kept])
        stored_grid, blocks = patch_grid(self.tile, self.patch), self.make_decoder_blocks()
        decoder = PixelDecoder(self.decoder_width, values, stored_grid, blocks, name="decoder")
        predicted = decoder(visible, rank, (rows, columns), mode)
        if self.normalise_patches:
            mean, deviation = patch_statistics(target)
            target = (target - mean) / deviation
        return Reconstruction(predicted, target, rank >= kept)


def patch_statistics(patches: Array) -> tuple[Array, Array]:
    variance = patches.var(axis=-1, keepdims=True, ddof=1)
    return patches.mean(axis=-1, keepdims=True), jnp.sqrt(variance + 1e-6)
