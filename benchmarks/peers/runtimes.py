"""The CPU inference runtimes, on networks that were exported from the PyTorch twins."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.harness.machine import THREADS
from benchmarks.peers.cases import Case
from benchmarks.peers.sides import Work, import_openvino

Network = Callable[[np.ndarray], np.ndarray]


def build(case: Case, folder: Path, backend: str, name: str) -> Work:
    network = {"onnxruntime": _onnxruntime, "openvino": _openvino}[name](folder)
    images = np.load(folder / "inputs.npz")["images"].transpose(0, 3, 1, 2).copy()
    return Work(lambda: network(images), lambda result: result.transpose(0, 2, 3, 1))


def _onnxruntime(folder: Path) -> Network:
    """Float32, since its CPU kernels have no bfloat16. All graph optimisations are on."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(folder / "twin.onnx", options, ["CPUExecutionProvider"])
    name = session.get_inputs()[0].name
    return lambda images: session.run(None, {name: images})[0]


def _openvino(folder: Path) -> Network:
    """It picks bfloat16 by itself where the processor has it."""
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": THREADS,
        "ENABLE_HYPER_THREADING": True,
    }
    model = import_openvino().Core().compile_model(folder / "twin.xml", "CPU", settings)
    request = model.create_infer_request()
    return lambda images: request.infer([images], share_inputs=True, share_outputs=True)[0]
