"""PyTorch's side of each task: eager or compiled, and float32 or channels-last bfloat16."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.harness.machine import THREADS
from benchmarks.peers import photo_files
from benchmarks.peers.cases import LEARNING_RATE, WEIGHT_DECAY, Case
from benchmarks.peers.sides import Work
from facade_jax import lafr
from facade_jax.files import read_json


def build(case: Case, folder: Path, backend: str, half: bool, compiled: bool = False) -> Work:
    torch.set_num_threads(THREADS)
    torch.backends.cudnn.benchmark = True
    device = "cuda" if backend == "gpu" else "cpu"
    layout = torch.channels_last if half else torch.contiguous_format
    # Training keeps float32 weights and rounds under autocast; inference converts them once.
    dtype = torch.bfloat16 if half and case.task != "train" else torch.float32
    twin = torch.load(folder / "twin.pt", weights_only=False).to(device, dtype)
    twin, inputs = twin.to(memory_format=layout), np.load(folder / "inputs.npz")

    def as_images(channels_last: Any) -> torch.Tensor:
        images = torch.as_tensor(channels_last, device=device).permute(0, 3, 1, 2)
        return torch.empty_like(images, dtype=dtype, memory_format=layout).copy_(images)

    function = twin.loss if case.task == "train" else twin
    if compiled:
        function = _compile(function, case, device)
        kernels = _compiled_kernels()

    images = as_images(inputs["images"])
    if case.task == "train":
        masks = [torch.tensor(inputs[name]).long().to(device) for name in ("labels", "occlusion")]
        work = _train_step(twin, lambda: function(images, *masks), device, half)
    elif case.task == "photo":
        work = _tiled(lambda crop: function(as_images(crop)), case, folder, device)
    else:
        run = _finished(torch.no_grad()(lambda: function(images)), device)
        work = Work(run, lambda result: result.permute(0, 2, 3, 1).float().cpu().numpy())
    if compiled:
        return work._replace(cache=lambda: "cold" if _compiled_kernels() - kernels else "cached")
    return work


def _compile(function: Callable[..., Any], case: Case, device: str) -> Callable[..., Any]:
    from torch._inductor import config

    # Not among `compile`'s options, which the tracer does not see.
    config.freezing = case.task != "train"
    mode = "reduce-overhead" if device == "cuda" else "default"
    return torch.compile(function, dynamic=False, fullgraph=True, mode=mode)


def _train_step(twin: Any, find_loss: Callable[[], Any], device: str, half: bool) -> Work:
    parameters = twin.parameters()
    optimizer = torch.optim.Adam(parameters, LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)

    def step() -> torch.Tensor:
        with torch.autocast(device, torch.bfloat16, enabled=half):
            loss = find_loss()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return loss.detach()

    return Work(_finished(step, device), lambda loss: loss.float().cpu().numpy())


def _tiled(network: Callable[..., Any], case: Case, folder: Path, device: str) -> Work:
    """One by one, and blended as ours are, so that LAFR is given the same labels."""

    description = read_json(folder / "model.json")
    mean, deviation = (
        255 * torch.tensor(description["normalisation"][name], device=device)
        for name in ("mean", "deviation")
    )
    classes, ramp = description["classes"], torch.arange(1.0, case.side + 1, device=device)
    tent = torch.minimum(ramp, ramp.flip(0))
    weight = torch.outer(tent, tent)[..., None]

    @torch.no_grad()
    def parse(photo: np.ndarray) -> lafr.Revision:
        image = (torch.tensor(photo, device=device) - mean) / deviation
        total = torch.zeros(*photo.shape[:2], len(classes), device=device)
        for top, left in photo_files.tile_corners(case, photo.shape[:2]):
            span = np.s_[top : top + case.side, left : left + case.side]
            total[span].addcmul_(network(image[span][None])[0].permute(1, 2, 0), weight)
        total /= total.sum(-1, keepdim=True)
        labels = total.argmax(-1).byte().cpu().numpy()
        return lafr.revise(photo, labels, classes, probabilities=total.cpu().numpy())

    return photo_files.file_to_file(parse, case, folder)


def _finished(run: Callable[[], Any], device: str) -> Callable[[], Any]:
    def run_and_wait() -> Any:
        result = run()
        if device == "cuda":
            torch.cuda.synchronize()
        return result

    return run_and_wait


def _compiled_kernels() -> set[Path]:
    from torch._inductor.runtime.runtime_utils import cache_dir

    return {path for path in Path(cache_dir()).rglob("*") if path.suffix in (".so", ".cubin")}
