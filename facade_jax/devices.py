"""What the program knows about the hardware: devices, hosts, precision and compilation."""

import functools
import os
import platform
import re
import time
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jax.typing import DTypeLike

from facade_jax import heap
from facade_jax.errors import FacadeError, check_choice

PRECISIONS = ("auto", "float32", "bfloat16")
AMPERE = 8.0
BATCH_AXIS = "batch"
"""The name under which a parallel step reaches the other devices."""
PATIENCE = 7 * 24 * 3600
"""In seconds: how long a host that has finished waits for the others."""
IMPORTED_AT = time.time()
"""Every model imports this module, so their source was read at about this time or later."""


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def has_cudnn_attention() -> bool:
    return jax.default_backend() == "gpu" and _nvidia_generation() >= AMPERE


def _nvidia_generation() -> float:
    """The card's compute capability, or 0 for another maker's."""
    capability = getattr(jax.local_devices()[0], "compute_capability", "")
    return float(capability) if capability[:1].isdigit() else 0


def compute_dtype(precision: str = "auto") -> DTypeLike:
    """The type of the operands of products. Sums and parameters are always float32."""
    check_choice("precision", precision, PRECISIONS)
    if precision == "auto":
        return jnp.bfloat16 if _has_native_bfloat16() else jnp.float32
    return jnp.bfloat16 if precision == "bfloat16" else jnp.float32


def exact_if_float32(dtype: DTypeLike) -> AbstractContextManager[Any]:
    """GPUs and TPUs otherwise round the operands of float32 products to 10 bits or fewer."""
    return jax.default_matmul_precision("highest") if dtype == jnp.float32 else nullcontext()


def _has_native_bfloat16() -> bool:
    device = jax.local_devices()[0]
    if device.platform == "gpu":
        return not 0 < _nvidia_generation() < AMPERE
    if device.platform == "cpu":
        return not {"avx512_bf16", "amx_bf16", "bf16"}.isdisjoint(_cpu_features())
    return True


@functools.cache
def _cpu_features() -> tuple[str, ...]:
    """The instruction sets that Linux lists; none on other systems."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    listed = next((line for line in lines if line.startswith(("flags", "Features"))), "")
    return tuple(listed.partition(":")[2].split())


def fingerprint() -> tuple[Any, ...]:
    """Equal on two machines only if a model is traced alike on both."""
    device = jax.local_devices()[0]
    kind = platform.machine(), _cpu_features(), device.device_kind, device.client.platform_version
    return kind, local_count()


def describe(dtype: DTypeLike, count: int = 1) -> str:
    """For example, "2 x NVIDIA H100 in bfloat16"."""
    kind = jax.local_devices()[0].device_kind
    return f"{count} x {kind} in {jnp.dtype(dtype).name}"


def local_count() -> int:
    return jax.local_device_count()


def join_hosts(
    coordinator: str | None = None, number: int | None = None, total: int | None = None
) -> tuple[int, int]:
    """Starts JAX's distributed runtime, before any other use of JAX, and returns `host()`.

    Without arguments it takes them from Slurm, or else from Open MPI or a cloud's metadata server.
    """
    options: dict[str, Any] = {"shutdown_timeout_seconds": PATIENCE}
    if "OMPI_COMM_WORLD_RANK" in os.environ:  # Within a Slurm job, mpirun numbers the processes.
        pass
    elif "SLURM_STEP_NODELIST" in os.environ:
        options |= {"cluster_detection_method": "slurm", "local_device_ids": _gpus_of_slurm_task()}
    elif coordinator:
        options["cluster_detection_method"] = "deactivate"
    elif "SLURM_JOB_ID" in os.environ:
        raise FacadeError("in a Slurm job, start the command with srun to use --hosts auto")
    if coordinator and coordinator.startswith(("127.", "localhost:", "[::1]:")):
        options["coordinator_bind_address"] = coordinator  # Else JAX listens on every interface.
    # This service would take SIGTERM, and do nothing but note it.
    jax.config.update("jax_enable_preemption_service", False)
    # Only the first host writes the cache. It would then skip a compilation that GPUs share.
    jax.config.update("jax_enable_compilation_cache", False)
    try:
        jax.distributed.initialize(coordinator, total, number, **options)
    except (ValueError, RuntimeError) as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise FacadeError(f"cannot join the other hosts ({reason}); see --hosts") from error
    return host()


def _gpus_of_slurm_task() -> list[int] | None:
    """Positions among those that it sees. To JAX, [] is all, and None is the task's own number."""
    if os.environ.get("JAX_LOCAL_DEVICE_IDS"):
        return None
    # Such as "4(x2),3", for three nodes.
    runs = re.findall(r"(\d+)(?:\(x(\d+)\))?", os.environ["SLURM_STEP_TASKS_PER_NODE"])
    on_nodes = [int(tasks) for tasks, nodes in runs for _ in range(int(nodes or 1))]
    tasks, task = on_nodes[int(os.environ["SLURM_NODEID"])], int(os.environ["SLURM_LOCALID"])
    listed = os.environ.get("CUDA_VISIBLE_DEVICES") or os.environ.get("ROCR_VISIBLE_DEVICES")
    if not listed:
        return [] if tasks == 1 else None
    seen = len(listed.split(","))
    if seen < int(os.environ.get("SLURM_GPUS_ON_NODE", 0)):  # Slurm has dealt them out already.
        return list(range(seen))
    return list(range(task * seen // tasks, (task + 1) * seen // tasks)) or [task * seen // tasks]


def host() -> tuple[int, int]:
    """This one's number from 0, and how many there are."""
    return jax.process_index(), jax.process_count()


def from_first_host(tree: Any) -> Any:
    return multihost_utils.broadcast_one_to_all(tree) if jax.process_count() > 1 else tree


def wait_for_hosts() -> None:
    if jax.process_count() > 1:
        multihost_utils.sync_global_devices("wait")


def check_hosts_agree(text: str, what: str) -> None:
    if jax.process_count() > 1:
        checksums = multihost_utils.process_allgather(np.uint32(zlib.crc32(text.encode())))
        if len(set(checksums.tolist())) > 1:
            raise FacadeError(f"the hosts have different {what}; start each with the same command")


def on_each_device(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """`function(shared, batch)`, with the batch dealt out to this host's devices."""
    if local_count() == 1:
        return function
    dealt, mesh = PartitionSpec(BATCH_AXIS), _mesh(jax.local_devices())
    specs: dict[str, Any] = {"in_specs": (PartitionSpec(), dealt), "out_specs": dealt}
    return jax.shard_map(function, mesh=mesh, **specs, check_vma=False)


def to_each_device(tree: Any) -> Any:
    everywhere = NamedSharding(_mesh(jax.local_devices()), PartitionSpec())
    return jax.device_put(tree, everywhere if local_count() > 1 else None)


def parallel(step: Callable[..., Any], count: int) -> Callable[..., Any]:
    """Compiles `step(state, batch)` for `count` devices a host, reusing the state's memory."""
    devices = _devices(count)
    # A state with an axis of devices would be copied at each step, to take that axis off.
    axes: dict[str, Any] = {"in_axes": (None, 0), "out_axes": None}
    mapped = jax.pmap(step, BATCH_AXIS, **axes, donate_argnums=0, devices=devices)
    # The CPU's default schedule keeps nearly twice the memory alive, and is no faster.
    options = {"xla_cpu_scheduler_type": "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED"} if on_cpu() else {}
    compiled = None

    def run(state: Any, batch: Any) -> Any:
        nonlocal compiled
        compiled = compiled or mapped.lower(state, batch).compile(options)
        heap.release_stranded_memory()
        return compiled(state, batch)

    return run


def mean_over_devices(tree: Any, axis_name: str | None) -> Any:
    # XLA would copy every array even to share it with no one.
    return (
        jax.lax.pmean(tree, axis_name) if axis_name and jax.lax.axis_size(axis_name) > 1 else tree
    )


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


def _mesh(devices: list[Any]) -> Mesh:
    return Mesh(np.array(devices), (BATCH_AXIS,))


def snapshot(tree: Any) -> Any:
    """A copy on the first device, which no later step can overwrite. It does not wait."""
    first = jax.tree.map(lambda x: x.addressable_data(0), tree)
    return jax.device_put(first, may_alias=False)


def unreplicate(tree: Any) -> Any:
    """The first device's copy, in host memory that no later step can overwrite."""
    return jax.tree.map(lambda x: np.array(x.addressable_data(0)), tree)
