"""What DINOv2 makes of each patch of a photo. It is the slow step, so it is kept on disk."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax.traverse_util import unflatten_dict

from facade_jax.files import replacing
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.scaling import resize
from facade_jax.models.layers import Mode
from facade_jax.models.segmenter import Segmenter
from facade_jax.models.vit import ViT
from facade_jax.weights.pretrained import load_pretrained

SOURCE = "facebook/dinov2-with-registers-small"
"""Without registers, a few patches of each photo hold no local meaning, and come out as specks."""
PATCH, TRAINED_SIDE = 14, 518
PIXELS_A_TOKEN = 21**2
FEWEST_TOKENS, MOST_TOKENS = 768, 1536
GRID_STEP = 4
"""Each shape of grid is compiled once, so there are few."""


def tokens_of(photo: Path, work: Path) -> np.ndarray:
    """Unit vectors, as float32 (rows, columns, width), which cover the photo evenly."""
    kept = work / "tokens" / f"{hashlib.sha256(photo.read_bytes()).hexdigest()[:24]}.npy"
    if not kept.exists():
        pixels = read_photo(photo)
        rows, columns = grid_for(pixels.shape)
        tokens = np.asarray(_encoder()(resize(pixels, (rows * PATCH, columns * PATCH))))
        tokens = tokens / np.linalg.norm(tokens, axis=-1, keepdims=True)
        with replacing(kept) as draft:
            np.save(draft, tokens.reshape(rows, columns, -1).astype(np.float16))
    return np.load(kept).astype(np.float32)


def grid_for(shape: tuple[int, ...]) -> tuple[int, int]:
    pixels = shape[0] * shape[1]
    scale = (np.clip(pixels / PIXELS_A_TOKEN, FEWEST_TOKENS, MOST_TOKENS) / pixels) ** 0.5
    steps = (np.clip(round(side * scale / GRID_STEP), 1, 32) for side in shape[:2])
    rows, columns = (GRID_STEP * int(count) for count in steps)
    return rows, columns


@functools.cache
def _encoder() -> Callable[[np.ndarray], jax.Array]:
    tile = TRAINED_SIDE, TRAINED_SIDE
    holder = Segmenter(classes=("any",), encoder="dinov2_small", patch=PATCH, tile=tile)
    weights = load_pretrained(holder, SOURCE)
    vit = ViT(holder.encoder, PATCH, tile, registers=getattr(weights.model, "registers", 0))
    params = jax.device_put(unflatten_dict(weights.tensors, sep="/")["params"]["encoder"])

    @jax.jit
    def encode(params: dict, photo: jax.Array) -> jax.Array:
        tokens: Any = vit.apply({"params": params}, weights.normalisation(photo[None]), Mode())
        return tokens[0, 1:]

    return functools.partial(encode, params)
