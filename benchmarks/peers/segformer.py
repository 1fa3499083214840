"""What a user would pick instead: a SegFormer, from a photo's file to a mask's.

Its weights are random, so only its speed is compared. It reads, enlarges and writes with our code.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

import numpy as np

from benchmarks.harness.machine import THREADS
from benchmarks.peers.sides import import_openvino
from facade_jax.data.knowledge import CLASSES
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.masks.files import write_mask
from facade_jax.imaging.scaling import resize
from facade_jax.inference.enlarging import most_probable

SIDE = 512
SIZES = {
    "b0": {},
    "b2": {"depths": [3, 4, 6, 3], "hidden_sizes": [64, 128, 320, 512], "decoder_hidden_size": 768},
}
"""As in the SegFormer paper. B0 is transformers' default."""

type Network = Callable[[np.ndarray], np.ndarray]
"""From uint8 (1, SIDE, SIDE, 3) to probabilities (1, classes, rows, columns)."""


def write(size: str, folder: Path) -> None:
    """Exports it once, so that OpenVINO's process holds no PyTorch."""
    import torch
    from transformers import SegformerConfig, SegformerForSemanticSegmentation

    class Deployed(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            config = SegformerConfig(num_labels=len(CLASSES), **SIZES[size])
            self.model = SegformerForSemanticSegmentation(config)

        def forward(self, photos: torch.Tensor) -> torch.Tensor:
            return self.model(photos.permute(0, 3, 1, 2) / 64 - 2).logits.float().softmax(1)

    torch.manual_seed(0)
    example = torch.zeros(1, SIDE, SIDE, 3, dtype=torch.uint8)
    program = torch.export.export(Deployed().eval().requires_grad_(False), (example,))
    torch.export.save(program, folder / f"{size}.pt2")
    openvino = import_openvino()
    model = openvino.convert_model(program, input=[example.shape])
    openvino.save_model(model, folder / f"{size}.xml", compress_to_fp16=False)


def in_openvino(size: str, folder: Path, is_half: bool, at_once: int) -> Network:
    settings = {
        "NUM_STREAMS": at_once,
        "INFERENCE_NUM_THREADS": THREADS,
        "ENABLE_HYPER_THREADING": True,
        "INFERENCE_PRECISION_HINT": "bf16" if is_half else "f32",
    }
    model = import_openvino().Core().compile_model(folder / f"{size}.xml", "CPU", settings)
    idle = SimpleQueue()
    for _ in range(at_once):
        idle.put(model.create_infer_request())

    def network(photos: np.ndarray) -> np.ndarray:
        probabilities = (request := idle.get()).infer([photos], share_inputs=True)[0]
        idle.put(request)
        return probabilities

    return network


def in_torch(size: str, folder: Path, is_half: bool, at_once: int) -> Network:
    import torch

    torch.set_num_threads(max(1, THREADS // at_once))
    model = torch.export.load(folder / f"{size}.pt2").module()

    def network(photos: np.ndarray) -> np.ndarray:
        with torch.inference_mode(), torch.autocast("cpu", enabled=is_half):
            return model(torch.from_numpy(photos)).numpy()

    return network


RUNTIMES = {"openvino": in_openvino, "torch": in_torch}


def predictor(
    size: str, runtime: str, folder: Path, is_half: bool, at_once: int
) -> Callable[[Sequence[Path], Path], None]:
    """It writes the masks of some photos to a folder, and works on `at_once` of them at a time."""
    network = RUNTIMES[runtime](size, folder, is_half, at_once)

    def predict(file: Path, out: Path) -> None:
        photo = read_photo(file)
        planes = network(resize(photo, (SIDE, SIDE))[None])[0]
        write_mask(out / f"{file.stem}.png", most_probable(planes, photo.shape[:2]), CLASSES)

    def predict_all(files: Sequence[Path], out: Path) -> None:
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(predict, files, [out] * len(files)))

    return predict_all
