"""The implementations that are compared. Each runs in a process of its own."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np


class Side(NamedTuple):
    module: str
    """Its `build(case, folder, backend, **options)` returns the `Work`."""
    options: dict[str, Any]
    needs: tuple[str, ...] = ()
    """Packages, without which it is left out."""
    export: str | None = None
    """The function that converts the PyTorch twin for it."""
    environment: dict[str, str] | None = None


class Work(NamedTuple):
    run: Callable[[], Any]
    read: Callable[[Any], np.ndarray]
    """From a run's result to what is compared between sides, with any channels last."""
    cache: Callable[[], str] = str
    """Whether what it has compiled was "cold" or "cached", if it has a cache."""
    warm_up: Callable[[], Any] | None = None
    """For a run that is too slow to be its own warm-up."""


def ours(precision: str = "auto", **choices: Any) -> Side:
    return Side("benchmarks.peers.ours", {"precision": precision, "choices": choices})


PEERS = {
    "torch_f32": Side("benchmarks.peers.pytorch", {"half": False}),
    "torch_bf16": Side("benchmarks.peers.pytorch", {"half": True}),
    "torch_compile": Side("benchmarks.peers.pytorch", {"half": True, "compiled": True}),
    "onnxruntime": Side(
        "benchmarks.peers.runtimes",
        {"name": "onnxruntime"},
        ("onnxruntime", "onnxscript"),
        "benchmarks.peers.materials:export_onnx",
    ),
    "openvino": Side(
        "benchmarks.peers.runtimes",
        {"name": "openvino"},
        ("openvino",),
        "benchmarks.peers.materials:export_openvino",
    ),
}
TORCH = [name for name in PEERS if name.startswith("torch")]


def import_openvino() -> ModuleType:
    """Without its usage reports, which it would send over the network as it is imported."""
    sys.modules["openvino_telemetry"] = None
    import openvino

    return openvino
