"""The pre-norm transformer that the ViT and both of its decoders are made of."""

from functools import partial
from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float

from facade_jax import ops
from facade_jax.models.layers import FROZEN, Mode, Weights, prepared

Tokens = Float[Array, "batch tokens width"]

small_normal = nn.initializers.normal(0.02)


class LoRA(NamedTuple):
    """How much of a pretrained transformer learns. By default, all of it."""

    rank: int = 0
    """Above 0, kernels are frozen and each learns an update of this rank (LoRA)."""
    frozen_blocks: int = 0
    """So many first blocks, and all that comes before them, learn nothing."""


class Dense(nn.Module):
    """Returns float32."""

    features: int
    use_bias: bool = True
    rank: int | None = None
    """Freezes the kernel, and learns an update of this rank to it."""

    @nn.compact
    def __call__(self, x: Array, mode: Mode) -> Array:
        def prepare() -> Weights:
            kernel, update, bias = self._weights(x.shape[-1])
            return ops.merged(kernel, update, mode.dtype), bias

        # A plain float32 kernel is ready as it is, and a copy would only take memory.
        is_ready = not self.rank and mode.dtype == jnp.float32
        if not is_ready and (weights := prepared(self, prepare)):
            (kernel, bias), update = weights, None
        else:
            kernel, update, bias = self._weights(x.shape[-1])
        y = ops.matmul(x, kernel, mode.dtype, update)
        return y if bias is None else y + bias

    @nn.nowrap
    def _weights(self, inputs: int) -> tuple[Array, ops.LowRank | None, Array | None]:
        shape, update, bias = (inputs, self.features), None, None
        if self.rank is None:
            kernel = self.param("kernel", small_normal, shape)
        else:
            kernel = self.variable(
                FROZEN, "kernel", lambda: small_normal(self.make_rng("params"), shape)
            ).value
        if self.rank:
            down = self.param("down", nn.initializers.lecun_normal(), (inputs, self.rank))
            update = down, self.param("up", nn.initializers.zeros, (self.rank, self.features))
        if self.use_bias:
            bias = self.param("bias", nn.initializers.zeros, self.features)
        return kernel, update, bias


class LayerNorm(nn.Module):
    """Returns the compute type, since only products read it."""

    epsilon: float

    @nn.compact
    def __call__(self, x: Array, mode: Mode) -> Array:
        scale = self.param("scale", nn.initializers.ones, x.shape[-1])
        bias = self.param("bias", nn.initializers.zeros, x.shape[-1])
        return ops.layer_norm(x, scale, bias, self.epsilon, mode.dtype)


class Block(nn.Module):
    heads: int
    epsilon: float
    layer_scale: bool
    rank: int | None

    @nn.compact
    def __call__(self, x: Tokens, mode: Mode) -> Tokens:
        batch, tokens, width = x.shape
        dense = partial(Dense, rank=self.rank)
        y = LayerNorm(self.epsilon, name="attention_norm")(x, mode)
        qkv = dense(3 * width, name="qkv")(y, mode).reshape(batch, tokens, 3, self.heads, -1)
        y = ops.self_attention(qkv, mode.dtype).reshape(x.shape)
        x += self._scaled(dense(width, name="attention_out")(y, mode), "attention_scale")

        y = LayerNorm(self.epsilon, name="mlp_norm")(x, mode)
        y = ops.gelu(dense(4 * width, name="mlp_in")(y, mode), mode.dtype)
        return x + self._scaled(dense(width, name="mlp_out")(y, mode), "mlp_scale")

    def _scaled(self, x: Tokens, name: str) -> Tokens:
        return x * self.param(name, nn.initializers.ones, x.shape[-1]) if self.layer_scale else x


class Transformer(nn.Module):
    """Blocks, then a LayerNorm."""

    depth: int
    heads: int
    epsilon: float = 1e-6
    layer_scale: bool = False
    rematerialise: bool = False
    lora: LoRA = LoRA()
    levels: int = 1
    """The outputs of so many evenly spaced blocks are normalised and laid side by side."""

    @nn.compact
    def __call__(self, x: Tokens, mode: Mode) -> Tokens:
        block = nn.remat(Block, static_argnums=(2,)) if self.rematerialise and mode.train else Block
        rank, frozen_blocks = self.lora
        outputs = [x]
        for number in range(1, self.depth + 1):
            own_rank = 0 if number <= frozen_blocks else rank or None
            name = f"block{number}"
            x = block(self.heads, self.epsilon, self.layer_scale, own_rank, name=name)(x, mode)
            x = lax.stop_gradient(x) if number <= frozen_blocks else x
            outputs.append(x)
        norm, levels = LayerNorm(self.epsilon, name="norm"), range(1, self.levels + 1)
        return jnp.concatenate(
            [norm(outputs[self.depth * i // self.levels], mode) for i in levels], -1
        )
