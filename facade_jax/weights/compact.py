"""Storing weights in fewer bytes. They are float32 again once they are read."""

from typing import Literal

import numpy as np

from facade_jax.weights.tensors import Tensors

type Storage = Literal["float32", "float16", "int8"]

_STEP = ":step"
_LEAST_SIZE = 100_000
"""A smaller kernel would save little as bytes, and the last layers are the most sensitive."""


def packed(tensors: Tensors, storage: Storage) -> Tensors:
    """With `int8`, each large kernel becomes bytes and a step for each output, the rest float16."""
    stored = {}
    for name, tensor in tensors.items():
        tensor = np.asarray(tensor)
        if storage == "int8" and name.endswith("/kernel") and tensor.size >= _LEAST_SIZE:
            largest = np.abs(tensor).reshape(-1, tensor.shape[-1]).max(axis=0)
            stored[name + _STEP] = step = np.where(largest > 0, largest / 127, np.float32(1))
            tensor = np.rint(tensor / step).astype(np.int8)
        elif storage != "float32":
            tensor = tensor.astype(np.float16)
        stored[name] = np.ascontiguousarray(tensor)
    return stored


def unpack(tensors: Tensors) -> None:
    """In place, for float32 copies of what `packed` made."""
    for name in [name for name in tensors if name.endswith(_STEP)]:
        step = tensors.pop(name)
        tensors[name.removesuffix(_STEP)] *= step
