"""The vision transformer, as ImageNet's ViT, MAE and DINOv2 have it."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Float, Int

from facade_jax import ops
from facade_jax.errors import FacadeError, check_choice
from facade_jax.models.base import BaseModel
from facade_jax.models.layers import Features, Mode
from facade_jax.models.transformer import Dense, LoRA, Tokens, Transformer, small_normal


class ViTSize(NamedTuple):
    width: int
    depth: int
    heads: int
    layer_scale: bool = False


VARIANTS = {
    "vit_tiny": ViTSize(192, 12, 3),
    "vit_small": ViTSize(384, 12, 6),
    "vit_base": ViTSize(768, 12, 12),
    "vit_large": ViTSize(1024, 24, 16),
    "dinov2_small": ViTSize(384, 12, 6, layer_scale=True),
    "dinov2_base": ViTSize(768, 12, 12, layer_scale=True),
    "dinov2_large": ViTSize(1024, 24, 16, layer_scale=True),
}


def to_patches(images: Features, patch: int) -> Float[Array, "batch rows columns values"]:
    batch, height, width, channels = images.shape
    cut = images.reshape(batch, height // patch, patch, width // patch, patch, channels)
    return cut.swapaxes(2, 3).reshape(batch, height // patch, width // patch, -1)


def from_patches(patches: Float[Array, "batch rows columns values"], patch: int) -> Features:
    batch, rows, columns, _ = patches.shape
    cut = patches.reshape(batch, rows, columns, patch, patch, -1)
    return cut.swapaxes(2, 3).reshape(batch, rows * patch, columns * patch, -1)


def sine_cosine_grid(_: Array, shape: tuple[int, int, int]) -> Array:
    """An initialiser of MAE's 2-D positions: half the channels for the column, half for the row."""
    rows, columns = np.indices(shape[:2])
    frequencies = 10_000 ** -np.linspace(0, 1, shape[2] // 4, endpoint=False)
    angles = [index[..., None] * frequencies for index in (columns, rows)]
    waves = [wave(angle) for angle in angles for wave in (np.sin, np.cos)]
    return jnp.asarray(np.concatenate(waves, axis=-1), jnp.float32)


class Positions(nn.Module):
    """An embedding for each patch, stored for one grid and resized to any other."""

    grid: tuple[int, int]
    fixed: bool
    antialias: bool = False

    @nn.compact
    def __call__(self, grid: tuple[int, int], width: int) -> Float[Array, "patches width"]:
        initialiser = sine_cosine_grid if self.fixed else small_normal
        stored = self.param("grid", initialiser, (*self.grid, width))
        stored = lax.stop_gradient(stored) if self.fixed else stored
        return ops.resize_grid(stored, grid, self.antialias).reshape(-1, width)


class ViT(nn.Module):
    variant: str
    patch: int
    tile: tuple[int, int]
    """The image size for which positions are stored."""
    depth: int = 0
    """Keeps only the first blocks; 0 keeps all."""
    epsilon: float = 1e-6
    registers: int = 0
    fixed_positions: bool = False
    rematerialise: bool = False
    lora: LoRA = LoRA()
    levels: int = 1

    @nn.compact
    def __call__(
        self, images: Features, mode: Mode, keep: Int[Array, "batch kept"] | None = None
    ) -> Tokens:
        """The class token, then the patches row by row, or only those that `keep` lists."""
        width, depth, heads, layer_scale = VARIANTS[self.variant]
        patches = to_patches(images, self.patch)
        batch, rows, columns, _ = patches.shape
        patches = patches.reshape(batch, rows * columns, -1)
        stored_grid = patch_grid(self.tile, self.patch)
        # DINOv2 was trained with antialiased positions if it has registers, and without if not.
        embed = Positions(stored_grid, self.fixed_positions, self.registers > 0, name="positions")
        positions = embed((rows, columns), width)
        if keep is not None:
            patches, positions = jnp.take_along_axis(patches, keep[..., None], 1), positions[keep]

        rank = 0 if self.lora.frozen_blocks else None
        x = Dense(width, rank=rank, name="patches")(patches, mode) + positions
        tokens = [self.param("class_token", small_normal, (width,))[None], x]
        if self.registers:  # Attention knows no order, and at the end they are easy to drop.
            tokens.append(self.param("registers", small_normal, (self.registers, width)))
        x = jnp.concatenate([jnp.broadcast_to(t, (batch, *t.shape[-2:])) for t in tokens], axis=1)
        x = Transformer(
            self.depth or depth,
            heads,
            self.epsilon,
            layer_scale,
            self.rematerialise,
            self.lora,
            self.levels,
            name="blocks",
        )(x, mode)
        return x[:, : x.shape[1] - self.registers]


def patch_grid(size: tuple[int, int], patch: int) -> tuple[int, int]:
    return -(-size[0] // patch), -(-size[1] // patch)


class OnViT(BaseModel):
    """The settings that every model with a ViT encoder shares."""

    tile: tuple[int, int] = (448, 448)
    encoder: str = "vit_base"
    """It is `vit_` with `tiny`, `small`, `base` or `large`, or `dinov2_` with any but `tiny`."""
    encoder_depth: int = 0
    """Only so many of the encoder's first blocks are kept; 0 keeps all."""
    patch: int = 16
    """A patch is this many pixels a side. Pretrained embeddings are resized to it."""
    epsilon: float = 1e-6
    """LayerNorm adds it to the variance. Pretrained weights may bring their own."""
    registers: int = 0
    """So many learnt tokens join the encoder's attention. Pretrained weights bring their own."""
    rematerialise: bool = False
    """If true, each block is computed again in the backward pass, which saves memory."""

    def __post_init__(self) -> None:
        check_choice("the encoder", self.encoder, VARIANTS)
        check_choice("encoder_depth", self.encoder_depth, range(VARIANTS[self.encoder].depth + 1))
        if self.patch < 1:
            raise FacadeError(f"patch must be at least 1, not {self.patch}")
        if self.registers < 0:
            raise FacadeError(f"registers must be at least 0, not {self.registers}")
        super().__post_init__()

    @nn.nowrap
    def make_encoder(self, **fields: Any) -> ViT:
        return ViT(
            self.encoder,
            self.patch,
            self.tile,
            self.encoder_depth,
            self.epsilon,
            self.registers,
            rematerialise=self.rematerialise,
            name="encoder",
            **fields,
        )


class WithTransformerDecoder(OnViT):
    decoder_width: int = 512
    """The decoder's tokens have this many channels."""
    decoder_depth: int = 2
    """The decoder has this many blocks."""
    decoder_heads: int = 8
    """Each block of the decoder has this many attention heads."""

    def __post_init__(self) -> None:
        if self.decoder_heads < 1 or self.decoder_width % (4 * self.decoder_heads):
            raise FacadeError("decoder_width must be a multiple of 4 times decoder_heads")
        super().__post_init__()

    @nn.nowrap
    def make_decoder_blocks(self) -> Transformer:
        return Transformer(
            self.decoder_depth,
            self.decoder_heads,
            self.epsilon,
            rematerialise=self.rematerialise,
            parent=None,
        )
