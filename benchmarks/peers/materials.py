"""Writing a case's weights and inputs as files, so that each side loads only its own framework."""

import copy
from pathlib import Path

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.harness.random_models import random_model, rendered_batch
from benchmarks.peers.cases import Case
from benchmarks.peers.photo_files import PHOTO, tile_corners
from benchmarks.peers.sides import import_openvino
from benchmarks.peers.twins.deployed import Deployed
from benchmarks.peers.twins.weights import make_twin
from facade_jax.data.synthesis import render_facade
from facade_jax.imaging.pictures import write_picture


def write(case: Case, folder: Path) -> int | None:
    """Returns the FLOPs of one run of the plain network, if the case has a twin to count on."""
    highest = case.photo[0] if case.task == "photo" else case.side
    saved = random_model(case.settings, case.side, (case.side, highest))
    saved.write(folder)
    batch = rendered_batch(case.batch, case.side)
    images = saved.normalisation(batch.photos)
    if case.task == "iteration":
        images = _visible_pattern(batch.labels, batch.occlusion, saved.classes)
    arrays = {name: x for name, x in batch._asdict().items() if x is not None}
    np.savez(folder / "inputs.npz", images=images, **arrays)
    if case.task == "photo":
        write_picture(folder / PHOTO, render_facade(0, case.photo).photo)
    if case.rival:
        return None

    twin = make_twin(saved.model, saved.variables)
    twin = twin.completion if case.task == "iteration" else twin
    torch.save(twin if case.task == "train" else Deployed(twin), folder / "twin.pt")
    tiles = len(tile_corners(case)) if case.task == "photo" else 1
    return tiles * _count_flops(case, twin, _channels_first(images))


def export_onnx(folder: Path) -> None:
    torch.onnx.export(_exported(folder), f=folder / "twin.onnx", verbose=False)


def export_openvino(folder: Path) -> None:
    """From PyTorch itself: by way of ONNX, attention would arrive in pieces."""
    openvino, program = import_openvino(), _exported(folder)
    (example,), _ = program.example_inputs
    model = openvino.convert_model(program, input=[example.shape])
    openvino.save_model(model, folder / "twin.xml", compress_to_fp16=False)


def _exported(folder: Path) -> torch.export.ExportedProgram:
    network = torch.load(folder / "twin.pt", weights_only=False).requires_grad_(False)
    return torch.export.export(
        network, (_channels_first(np.load(folder / "inputs.npz")["images"]),)
    )


def _channels_first(images: np.ndarray) -> torch.Tensor:
    return torch.tensor(images).permute(0, 3, 1, 2).contiguous()


def _visible_pattern(
    labels: np.ndarray, occlusion: np.ndarray, classes: tuple[str, ...]
) -> np.ndarray:
    """What the completion is given: background, window and balcony where seen; then hidden."""
    window, balcony = (labels == classes.index(name) for name in ("window", "balcony"))
    hidden = occlusion.astype(bool)
    planes = [plane & ~hidden for plane in (~(window | balcony), window, balcony)]
    return np.stack([*planes, hidden], axis=-1).astype(np.float32)


def _count_flops(case: Case, twin: torch.nn.Module, images: torch.Tensor) -> int:
    twin, images = copy.deepcopy(twin).to("meta"), images.to("meta")
    with FlopCounterMode(display=False) as counter:
        if case.task == "train":
            mask = images[:, 0].long()
            twin.loss(images, mask, mask).backward()
        else:
            twin.predict(images)
    return counter.get_total_flops()
