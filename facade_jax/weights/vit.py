"""ViT, MAE and DINOv2 weights under transformers' names, or under timm's."""

import math
import re

import jax.numpy as jnp
import numpy as np

from facade_jax import ops
from facade_jax.weights.tensors import Tensors, foreign

_RENAMES = [
    (r"^(vit|dinov2|dinov2_with_registers)\.", ""),
    (r"^(embeddings\.patch_embeddings\.projection|patch_embed\.proj)", "encoder.patches"),
    (r"^(encoder\.layer|blocks)\.", "encoder.blocks.block"),
    (r"^(layernorm|norm)\.", "encoder.blocks.norm."),
    (r"^(embeddings\.)?cls_token", "encoder.class_token"),
    (r"^(embeddings\.register_tokens|reg_token)", "encoder.registers"),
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
_NOT_ENCODER = re.compile(r"(head|fc_norm|pre_logits|classifier|pooler)\.|embeddings\.mask_token")
REGISTERS = "params/encoder/registers"


def convert_vit(tensors: Tensors) -> Tensors:
    """The same weights under the names, and in the layout, of a ViT `encoder` and MAE's decoder."""
    converted = {}
    for name, tensor in tensors.items():
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        name = re.sub(r"block(\d+)", lambda match: f"block{int(match[1]) + 1}", name)
        if name.startswith(("encoder.", "decoder.")):
            converted["params/" + name.replace(".", "/")] = _in_our_layout(name, tensor)
        elif not _NOT_ENCODER.match(name):
            converted[foreign(name)] = tensor

    for name in [name for name in converted if "/query/" in name]:
        parts = [converted.pop(name.replace("query", part)) for part in ("query", "key", "value")]
        converted[name.replace("query", "qkv")] = np.concatenate(parts, axis=-1)

    for name in [name for name in converted if name.endswith("positions/grid")]:
        converted |= _split_positions(name, converted)
    return converted


def _split_positions(name: str, tensors: Tensors) -> Tensors:
    """A square grid for the patches. A token never moves, so its position becomes part of it.

    Before the patches' come the positions of no token, of the class token, or of the registers too.
    """
    positions = tensors[name]
    token, registers = (name.replace("positions/grid", x) for x in ("class_token", "registers"))
    side = math.isqrt(len(positions))
    before = len(positions) - side**2
    if before not in (0, 1, 1 + len(tensors.get(registers, ()))):
        return {}  # It then fits no model.
    split = {name: positions[before:].reshape(side, side, -1)}
    if before and token in tensors:
        split[token] = tensors[token] + positions[0]
    if before > 1:
        split[registers] = tensors[registers] + positions[1:before]
    return split


def _in_our_layout(name: str, tensor: np.ndarray) -> np.ndarray:
    if tensor.ndim == 4:
        return tensor.transpose(2, 3, 1, 0).reshape(-1, len(tensor))
    if name.endswith("registers"):
        return tensor.reshape(-1, tensor.shape[-1])
    return tensor.T if name.endswith("kernel") else tensor.squeeze()


def fit_to_shape(
    name: str, tensor: np.ndarray, shape: tuple[int, ...], antialias: bool = False
) -> np.ndarray:
    """Resizes positions to another grid, and the patch embedding to another patch size."""
    if tensor.shape == shape or tensor.ndim != len(shape):
        return tensor
    if name.endswith("positions/grid"):
        return np.asarray(ops.resize_grid(jnp.asarray(tensor), (shape[0], shape[1]), antialias))
    if name.endswith(_PATCHES):
        # FlexiViT's pseudo-inverse: a resized patch gets the embedding that the original had.
        old, new = math.isqrt(len(tensor) // 3), math.isqrt(shape[0] // 3)
        inverse = np.linalg.pinv(_bilinear_matrix(old, new)).astype(np.float32)
        kernel = tensor.reshape(old, old, -1)
        resized = np.einsum("ir,jc,rcd->ijd", inverse, inverse, kernel, optimize=True)
        return resized.reshape(shape[0], -1)
    return tensor


def _bilinear_matrix(old: int, new: int) -> np.ndarray:
    """`jax.image.resize` of an identity matrix, with nothing to compile."""
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    weights = np.maximum(0, 1 - abs(np.arange(old)[:, None] - centres) / max(1, old / new))
    return weights / weights.sum(axis=0)
