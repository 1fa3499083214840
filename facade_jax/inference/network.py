"""A saved model on the device, as programs that take tiles of bytes."""

import threading
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import jax
import numpy as np
from jaxtyping import Array, Float, UInt8

from facade_jax import cache, devices, heap, ops
from facade_jax.devices import sharding
from facade_jax.inference.batching import Batcher
from facade_jax.models.architectures import Variables, prepared_kernels, with_prepared
from facade_jax.models.base import BaseModel
from facade_jax.models.layers import Mode
from facade_jax.weights.normalisation import Normalisation
from facade_jax.weights.saved_model import SavedModel


class Network:
    """Its channels are the `planes` of the model's output, from 0 to 1.

    `keep_programs` is only for the package's own models, since the cache knows no other code.
    """

    @cache.keeping_programs()
    def __init__(self, saved: SavedModel, mode: Mode, keep_programs: bool) -> None:
        self._static: tuple[Any, ...] = saved.model, saved.normalisation, mode
        self._keep_programs = keep_programs
        variables = sharding.to_each_device(saved.variables)
        prepare = self._program(prepared_kernels, (saved.model, mode), variables)
        self._variables = with_prepared(variables, prepare(variables))
        self._planes: Callable[..., Array] | None = None
        self._compiling = threading.Lock()
        self.batch_size = devices.tiles_at_once()
        self.map = Batcher(self.planes, self.batch_size).map
        """Each tile's `planes`, in order. The tiles of all threads share batches."""

    def probabilities(self, tiles: np.ndarray) -> Float[Array, "batch height width channels"]:
        heap.release_stranded_memory()
        return _compiled(_probabilities, self._static)(self._variables, tiles)

    def planes(self, tiles: np.ndarray) -> UInt8[Array, "batch channels height width"]:
        """In 255ths, for a quarter of the traffic. Every call must bring the same shape."""
        with self._compiling:
            if self._planes is None:
                with cache.keeping_programs():
                    self._planes = self._program(_planes, self._static, self._variables, tiles)
                    return self._planes(self._variables, tiles)
        heap.release_stranded_memory()
        return self._planes(self._variables, tiles)

    def _program(self, jitted: Any, static: tuple[Any, ...], *arrays: Any) -> Callable[..., Any]:
        if self._keep_programs:
            return cache.traced(jitted, static, arrays)
        return _compiled(jitted, static)


@lru_cache(64)
def _compiled(jitted: Any, static: tuple[Any, ...]) -> Callable[..., Any]:
    """Each validation of a run makes a new `Network`, which should not compile again."""
    return devices.jit(partial(jitted, *static))


@jax.jit(static_argnums=(0, 1, 2))
def _probabilities(
    model: BaseModel, normalisation: Normalisation, mode: Mode, variables: Variables, photos: Array
) -> Array:
    with devices.exact_if_float32(mode.dtype):
        output: Any = model.apply(variables, normalisation(photos), mode)
    return output.planes()


@jax.jit(static_argnums=(0, 1, 2))
def _planes(
    model: BaseModel, normalisation: Normalisation, mode: Mode, variables: Variables, photos: Array
) -> Array:
    def planes(variables: Variables, photos: Array) -> Array:
        return ops.byte_planes(_probabilities(model, normalisation, mode, variables, photos))

    return sharding.on_each_device(planes)(variables, photos)
