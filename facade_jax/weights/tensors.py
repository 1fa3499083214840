"""Reading named tensors, and checking them against the network that is to use them."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from facade_jax.errors import FacadeError

Tensors = dict[str, np.ndarray]

ALIGNMENT = 64


def read_tensors(path: Path) -> Tensors:
    try:
        with safe_open(path, "numpy", backend="pread") as file:
            return {name: _aligned(file.get_tensor(name)) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, TypeError) as error:
        raise FacadeError(f"{path}: missing or damaged ({error})") from error


def _aligned(tensor: np.ndarray) -> np.ndarray:
    """A float32 copy that JAX, on a CPU, takes as it is instead of making its own."""
    room = np.empty(4 * tensor.size + ALIGNMENT, np.uint8)
    start = -room.ctypes.data % ALIGNMENT
    copy = room[start : start + 4 * tensor.size].view(np.float32).reshape(tensor.shape)
    copy[...] = tensor
    return copy


def foreign(name: str) -> str:
    """For a published tensor that no encoder here has, so that it is refused and not ignored."""
    return f"foreign/encoder/{name}"


def checksum(tensors: Mapping[tuple[str, ...], Any]) -> int:
    """Of their bytes, in the order of their paths."""
    total = 0
    for _, tensor in sorted(tensors.items()):
        total = zlib.crc32(np.ascontiguousarray(tensor).data, total)
    return total


def check_shapes(tensors: Tensors, expected: Mapping[str, Any], source: Path | str) -> None:
    for name, wanted in expected.items():
        if name not in tensors or tensors[name].shape != wanted.shape:
            found = f"has shape {tensors[name].shape}" if name in tensors else "is missing"
            raise FacadeError(
                f"{source}: does not fit the model: {name} {found}, and should be {wanted.shape}"
            )
