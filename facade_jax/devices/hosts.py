"""Several machines as one: joining them, and keeping them in step."""

import os
import re
import zlib
from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils

from facade_jax.errors import FacadeError

PATIENCE = 7 * 24 * 3600
"""In seconds: how long a host that has finished waits for the others."""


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
