"""What this machine's devices are, and what they compute in.

`hosts` joins several machines, and `sharding` deals work out to devices.
"""

import functools
import os
import platform
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jax.typing import DTypeLike

from facade_jax.devices.choices import chosen
from facade_jax.devices.hosts import join_hosts as join_hosts
from facade_jax.errors import check_choice

PRECISIONS = ("auto", "float32", "bfloat16")
AMPERE = 8.0
IMPORTED_AT = time.time()
"""Every model imports this module, so their source was read at about this time or later."""

_IN_GRAPHS = "FUSION,CUBLAS,CUBLASLT,CUDNN,CUSTOM_CALL,CONDITIONAL,DYNAMIC_SLICE_FUSION,CONVOLUTION"


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def has_cudnn_attention() -> bool:
    return jax.default_backend() == "gpu" and _nvidia_generation() >= AMPERE


def _nvidia_generation() -> float:
    """The card's compute capability, or 0 for another maker's."""
    capability = getattr(jax.local_devices()[0], "compute_capability", "")
    return float(capability) if capability[:1].isdigit() else 0


def compiler_options() -> dict[str, Any]:
    """For a network's programs. What XLA_FLAGS sets is left to it."""
    options: dict[str, Any] = {}
    if on_cpu():
        # The default schedule keeps two to four times the memory alive, and is no faster.
        options["xla_cpu_scheduler_type"] = "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED"
    if chosen().graphs:
        options["xla_gpu_enable_command_buffer"] = _IN_GRAPHS
    if not chosen().triton:
        options["xla_gpu_enable_triton_gemm"] = False
    return {name: x for name, x in options.items() if name not in os.environ.get("XLA_FLAGS", "")}


def jit(function: Callable[..., Any]) -> Any:
    """With those options, which JAX takes only from the outermost `jit`."""
    return jax.jit(function, compiler_options=compiler_options())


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
    return kind, local_count(), chosen()


def describe(dtype: DTypeLike, count: int = 1) -> str:
    """For example, "2 x NVIDIA H100 in bfloat16"."""
    kind = jax.local_devices()[0].device_kind
    return f"{count} x {kind} in {jnp.dtype(dtype).name}"


def local_count() -> int:
    return jax.local_device_count()


def tiles_at_once() -> int:
    """Inference's batch. A CPU is saturated by one tile, whose arrays then stay in its cache."""
    return (1 if on_cpu() else 8) * local_count()
