"""The hardware, the versions, and the fastest rate at which this machine multiplies matrices."""

import importlib.metadata
import math
import os
import platform
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import facade_jax
from benchmarks.harness.timing import Run, time_round
from benchmarks.harness.workers import SHARED_GPU, Worker

LIBRARIES = ("jax", "flax", "torch", "onnxruntime", "openvino", "numpy")
THREADS = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
"""What XLA takes, and so what each peer is given."""


def describe(deadline: float = math.inf) -> dict[str, Any]:
    """In another process, so that this one loads no framework."""
    with Worker(SHARED_GPU) as worker:
        return worker.call(f"{__name__}:_describe", deadline=deadline)


def _describe() -> dict[str, Any]:
    import jax

    from facade_jax import devices

    cpuinfo = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else []
    installed = {package.name: package.version for package in importlib.metadata.distributions()}
    return {
        "processor": names[0] if names else platform.machine(),
        "threads": THREADS,
        "platform": jax.default_backend(),
        "device": devices.describe(devices.compute_dtype()),
        "ceiling_gflops": _ceilings(jax.default_backend()),
        "versions": {"facade-jax": facade_jax.__version__, "Python": platform.python_version()}
        | {name: installed[name] for name in LIBRARIES if name in installed},
    }


def in_words(machine: dict[str, Any]) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in machine["versions"].items())
    ceilings = " and ".join(f"{x:,.0f} in {name}" for name, x in machine["ceiling_gflops"].items())
    return (
        f"The figures were measured with {versions}. The hardware was {machine['threads']} threads "
        f"of {machine['processor']}, with JAX on {machine['device']}. "
        f"Its best matrix product, in GFLOP/s, reached {ceilings}."
    )


def _ceilings(backend: str) -> dict[str, float]:
    size = 2048 if backend == "cpu" else 8192
    ceilings = {}
    for dtype in ("float32", "bfloat16"):
        ms = min(time_round(run) for run in _products(size, dtype, backend) for _ in range(3))
        ceilings[dtype] = 2 * size**3 / ms / 1e6
    return ceilings


def _products(size: int, dtype: str, backend: str) -> Iterator[Run]:
    """In each framework, since neither is the faster one everywhere."""
    import jax
    import torch

    from facade_jax import devices

    matrix = torch.randn(size, size, generator=torch.Generator().manual_seed(0))
    ours = jax.numpy.asarray(matrix.numpy(), dtype)
    multiply = jax.jit(lambda x: jax.numpy.dot(x, x, preferred_element_type="float32"))
    yield lambda: multiply(ours).block_until_ready()
    # Where the processor lacks bfloat16, PyTorch takes minutes over one such product.
    if backend == "cpu" and dtype in ("float32", devices.compute_dtype().__name__):
        theirs = matrix.to(getattr(torch, dtype))
        yield lambda: theirs @ theirs
