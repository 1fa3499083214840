"""The pre-norm transformer that the ViT and both of its decoders are made of."""

import flax.linen as nn
from jaxtyping import Array, Float

from facade_jax import ops
from facade_jax.models.layers import PREPARED, Mode, is_prepared

Tokens = Float[Array, "batch tokens width"]

small_normal = nn.initializers.normal(0.02)


class Dense(nn.Module):
    """Returns float32."""

    features: int
    use_bias: bool = True

    @nn.compact
    def __call__(self, x: Array, mode: Mode) -> Array:
        kernel = self.param("kernel", small_normal, (x.shape[-1], self.features))
        if is_prepared(self, "kernel"):
            kernel = self.variable(PREPARED, "kernel", kernel.astype, mode.dtype).value
        y = ops.matmul(x, kernel, mode.dtype)
        return y + self.param("bias", nn.initializers.zeros, self.features) if self.use_bias else y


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

    @nn.compact
    def __call__(self, x: Tokens, mode: Mode) -> Tokens:
        batch, tokens, width = x.shape
        y = LayerNorm(self.epsilon, name="attention_norm")(x, mode)
        qkv = Dense(3 * width, name="qkv")(y, mode).reshape(batch, tokens, 3, self.heads, -1)
        y = ops.self_attention(qkv, mode.dtype).reshape(x.shape)
        x += self._scaled(Dense(width, name="attention_out")(y, mode), "attention_scale")

        y = LayerNorm(self.epsilon, name="mlp_norm")(x, mode)
        y = ops.gelu(Dense(4 * width, name="mlp_in")(y, mode), mode.dtype)
        return x + self._scaled(Dense(width, name="mlp_out")(y, mode), "mlp_scale")

    def _scaled(self, x: Tokens, name: str) -> Tokens:
        return x * self.param(name, nn.initializers.ones, x.shape[-1]) if self.layer_scale else x


class Transformer(nn.Module):
    """Blocks, then a LayerNorm."""

    depth: int
    heads: int
    epsilon: float = 1e-6
    layer_scale: bool = False
    rematerialise: bool = False

    @nn.compact
    def __call__(self, x: Tokens, mode: Mode) -> Tokens:
        block = nn.remat(Block, static_argnums=(2,)) if self.rematerialise and mode.train else Block
        for index in range(self.depth):
            x = block(self.heads, self.epsilon, self.layer_scale, name=f"block{index + 1}")(x, mode)
        return LayerNorm(self.epsilon, name="norm")(x, mode)
