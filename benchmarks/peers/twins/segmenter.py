"""Segmenter in plain PyTorch, for images of the size that its positions are stored for."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.attention_norm, self.mlp_norm = nn.LayerNorm(width, 1e-6), nn.LayerNorm(width, 1e-6)
        self.qkv, self.attention_out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp_in, self.mlp_out = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        qkv = self.qkv(self.attention_norm(x)).unflatten(2, (3, self.heads, -1))
        attended = F.scaled_dot_product_attention(*qkv.permute(2, 0, 3, 1, 4))
        x = x + self.attention_out(attended.transpose(1, 2).flatten(2))
        return x + self.mlp_out(F.gelu(self.mlp_in(self.mlp_norm(x))))


def transformer(width: int, depth: int, heads: int) -> nn.Sequential:
    layers = nn.Sequential()
    for index in range(depth):
        layers.add_module(f"block{index + 1}", Block(width, heads))
    layers.add_module("norm", nn.LayerNorm(width, 1e-6))
    return layers


class ViT(nn.Module):
    def __init__(
        self, width: int, depth: int, heads: int, patch: int, grid: tuple[int, int]
    ) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, width, patch, patch)
        self.positions = nn.ParameterDict({"grid": torch.zeros(*grid, width)})
        self.class_token = nn.Parameter(torch.zeros(width))
        self.blocks = transformer(width, depth, heads)

    def forward(self, images: Tensor) -> Tensor:
        x = (self.patches(images).permute(0, 2, 3, 1) + self.positions["grid"]).flatten(1, 2)
        return self.blocks(torch.cat([self.class_token.expand(len(x), 1, -1), x], 1))[:, 1:]


class MaskTransformer(nn.Module):
    def __init__(self, inputs: int, class_count: int, width: int = 512) -> None:
        super().__init__()
        self.embed = nn.Linear(inputs, width)
        self.class_tokens = nn.Parameter(torch.zeros(class_count, width))
        self.blocks = transformer(width, depth=2, heads=8)
        self.patch_out = nn.Linear(width, width, bias=False)
        self.class_out = nn.Linear(width, width, bias=False)
        self.mask_norm = nn.LayerNorm(class_count)

    def forward(self, patches: Tensor) -> Tensor:
        batch, count, _ = patches.shape
        x = self.blocks(
            torch.cat([self.embed(patches), self.class_tokens.expand(batch, -1, -1)], 1)
        )
        patches = F.normalize(self.patch_out(x[:, :count]), dim=-1)
        classes = F.normalize(self.class_out(x[:, count:]), dim=-1)
        return self.mask_norm(patches @ classes.transpose(1, 2))


class Segmenter(nn.Module):
    def __init__(
        self, class_count: int, shape: tuple[int, int, int], patch: int, tile: tuple[int, int]
    ) -> None:
        """`shape` is the encoder's width, depth and heads."""
        super().__init__()
        self.grid = tile[0] // patch, tile[1] // patch
        self.encoder = ViT(*shape, patch, self.grid)
        self.decoder = MaskTransformer(shape[0], class_count)

    def forward(self, images: Tensor) -> Tensor:
        masks = self.decoder(self.encoder(images)).transpose(1, 2).unflatten(2, self.grid)
        return F.interpolate(masks, images.shape[2:], mode="bilinear")

    def predict(self, images: Tensor) -> Tensor:
        return self(images).softmax(1)

    def loss(self, images: Tensor, labels: Tensor, occlusion: Tensor) -> Tensor:
        return F.cross_entropy(self(images), labels, ignore_index=255)
