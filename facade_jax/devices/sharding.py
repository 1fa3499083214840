"""Data parallelism: dealing a batch out to devices, which each hold a copy of the model."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from facade_jax import devices, heap

BATCH_AXIS = "batch"
"""The name under which a parallel step reaches the other devices."""


def on_each_device(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """`function(shared, batch)`, with the batch dealt out to this host's devices."""
    if devices.local_count() == 1:
        return function
    dealt, mesh = PartitionSpec(BATCH_AXIS), _mesh(jax.local_devices())
    specs: dict[str, Any] = {"in_specs": (PartitionSpec(), dealt), "out_specs": dealt}
    return jax.shard_map(function, mesh=mesh, **specs, check_vma=False)


def to_each_device(tree: Any) -> Any:
    everywhere = NamedSharding(_mesh(jax.local_devices()), PartitionSpec())
    return jax.device_put(tree, everywhere if devices.local_count() > 1 else None)


def parallel(step: Callable[..., Any], count: int) -> Callable[..., Any]:
    """Compiles `step(state, batch)` for `count` devices a host, reusing the state's memory."""
    # A state with an axis of devices would be copied at each step, to take that axis off.
    axes: dict[str, Any] = {"in_axes": (None, 0), "out_axes": None}
    mapped = jax.pmap(step, BATCH_AXIS, **axes, donate_argnums=0, devices=_devices(count))
    compiled = None

    def run(state: Any, batch: Any) -> Any:
        nonlocal compiled
        compiled = compiled or mapped.lower(state, batch).compile(devices.compiler_options())
        heap.release_stranded_memory()
        return compiled(state, batch)

    return run


def mean_over_devices(tree: Any, axis_name: str | None) -> Any:
    # XLA would copy every array even to share it with no one.
    is_shared = axis_name and jax.lax.axis_size(axis_name) > 1
    return jax.lax.pmean(tree, axis_name) if is_shared else tree


def shard(batch: Any, count: int) -> Any:
    """Deals the examples of a host's batch out to `count` of its devices."""
    return _spread(
        jax.tree.map(lambda x: x.reshape(count, -1, *x.shape[1:]), batch), count, BATCH_AXIS
    )


def replicate(tree: Any, count: int) -> Any:
    """Gives each of `count` devices its own copy."""
    return _spread(jax.tree.map(np.array, tree), count)


def _spread(tree: Any, count: int, *axes: str) -> Any:
    sharding = NamedSharding(_mesh(_devices(count)), PartitionSpec(*axes))
    return jax.make_array_from_process_local_data(sharding, tree)


def _devices(count: int) -> list[Any]:
    hosts = range(jax.process_count())
    return [device for host in hosts for device in jax.local_devices(host)[:count]]


def _mesh(members: list[Any]) -> Mesh:
    return Mesh(np.array(members), (BATCH_AXIS,))


def snapshot(tree: Any) -> Any:
    """A copy on the first device, which no later step can overwrite. It does not wait."""
    first = jax.tree.map(lambda x: x.addressable_data(0), tree)
    return jax.device_put(first, may_alias=False)


def unreplicate(tree: Any) -> Any:
    """The first device's copy, in host memory that no later step can overwrite."""
    return jax.tree.map(lambda x: np.array(x.addressable_data(0)), tree)
