"""ViT, MAE and DINOv2 weights under transformers' names, or under timm's."""

import math
import re

import jax
import numpy as np

from facade_jax import ops
from facade_jax.weights.tensors import Tensors

_RENAMES = [
    (r"^(vit|dinov2)\.", ""),
    (r"^(embeddings\.patch_embeddings\.projection|patch_embed\.proj)", "encoder.patches"),
    (r"^(encoder\.layer|blocks)\.", "encoder.blocks.block"),
    (r"^(layernorm|norm)\.", "encoder.blocks.norm."),
    (r"^(embeddings\.)?cls_token", "encoder.class_token"),
    (r"^(embeddings\.position_embeddings|pos_embed)", "encoder.positions.grid"),
    (r"decoder_layers\.", "blocks.block"),
    (r"decoder_norm", "blocks.norm"),
    (r"decoder_embed", "embed"),
    (r"decoder_pred", "pixels"),
    (r"decoder_pos_embed", "positions.grid"),
    (r"attention\.attention\.|attn\.(?=qkv)", ""),
    (r"attention\.output\.dense|attn\.proj", "attention_out"),
    (r"intermediate\.dense|mlp\.fc1", "mlp_in"),
    (r"output\.dense|mlp\.fc2", "mlp_out"),
    (r"layernorm_before|norm1", "attention_norm"),
    (r"layernorm_after|norm2", "mlp_norm"),
    (r"layer_scale1\.lambda1|ls1\.gamma", "attention_scale"),
    (r"layer_scale2\.lambda1|ls2\.gamma", "mlp_scale"),
    (r"norm\.weight$", "norm.scale"),
    (r"\.weight$", ".kernel"),
]
_PATCHES = "/encoder/patches/kernel"


def convert_vit(tensors: Tensors) -> Tensors:
    """The same weights under the names, and in the layout, of a ViT `encoder` and MAE's decoder."""
    converted = {}
    for name, tensor in tensors.items():
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        name = re.sub(r"block(\d+)", lambda match: f"block{int(match[1]) + 1}", name)
        if name.startswith(("encoder.", "decoder.")):
            converted["params/" + name.replace(".", "/")] = _in_our_layout(name, tensor)

    for name in [name for name in converted if "/query/" in name]:
        parts = [converted.pop(name.replace("query", part)) for part in ("query", "key", "value")]
        converted[name.replace("query", "qkv")] = np.concatenate(parts, axis=-1)

    for name in [name for name in converted if name.endswith("positions/grid")]:
        class_position, patches = converted[name][0], converted[name][1:]
        side = math.isqrt(len(patches))
        converted[name] = patches.reshape(side, -1, patches.shape[-1])
        # The class token never moves, so its position is part of it.
        if (token := name.replace("positions/grid", "class_token")) in converted:
            converted[token] = converted[token] + class_position
    return converted


def _in_our_layout(name: str, tensor: np.ndarray) -> np.ndarray:
    if tensor.ndim == 4:
        return tensor.transpose(2, 3, 1, 0).reshape(-1, len(tensor))
    return tensor.T if name.endswith("kernel") else tensor.squeeze()


def fit_to_shape(name: str, tensor: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resizes positions to another grid, and the patch embedding to another patch size."""
    if tensor.shape == shape:
        return tensor
    if name.endswith("positions/grid"):
        return np.asarray(ops.resize_grid(jax.numpy.asarray(tensor), (shape[0], shape[1])))
    if name.endswith(_PATCHES):
        # FlexiViT's pseudo-inverse: a resized patch gets the embedding that the original had.
        old, new = math.isqrt(len(tensor) // 3), math.isqrt(shape[0] // 3)
        inverse = np.linalg.pinv(_bilinear_matrix(old, new)).astype(np.float32)
        kernel = tensor.reshape(old, old, -1)
        return np.einsum("ir,jc,rcd->ijd", inverse, inverse, kernel, optimize=True).reshape(
            shape[0], -1
        )
    return tensor


def _bilinear_matrix(old: int, new: int) -> np.ndarray:
    """`jax.image.resize` of an identity matrix, with nothing to compile."""
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    weights = np.maximum(0, 1 - abs(np.arange(old)[:, None] - centres) / max(1, old / new))
    return weights / weights.sum(axis=0)
