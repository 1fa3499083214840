"""Our side of each task."""

import dataclasses
from collections import Counter
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jax
import numpy as np

from benchmarks.peers import photo_files
from benchmarks.peers.cases import LEARNING_RATE, WEIGHT_DECAY, Case
from benchmarks.peers.sides import Work
from facade_jax import devices, ops
from facade_jax.data.loader import Batch
from facade_jax.data.synthesis import CLASSES
from facade_jax.devices import sharding
from facade_jax.inference.completion import Completer
from facade_jax.inference.parser import Parser
from facade_jax.inference.passes import Passes
from facade_jax.models.layers import PREPARED, Mode
from facade_jax.models.rpcnet import PatternCompletion
from facade_jax.training.optimizer import make_optimizer
from facade_jax.training.step import State, make_step
from facade_jax.training.tasks.parsing import parsing_objective
from facade_jax.training.tasks.pretraining import PretrainingTask
from facade_jax.weights.saved_model import SavedModel, read_saved_model

ADAM: Any = SimpleNamespace(
    name="adam",
    learning_rate=LEARNING_RATE,
    weight_decay=WEIGHT_DECAY,
    beta2=0.999,
    schedule="poly",
    warmup=0,
    clip_norm=0,
    encoder_rate_factor=1,
)
"""The default recipe's settings, which a host without the config library can use too."""
_until_exit = ExitStack()


def build(case: Case, folder: Path, backend: str, precision: str, choices: dict[str, Any]) -> Work:
    if choices:
        _until_exit.enter_context(ops.choosing(ops.Choices(**choices)))
    saved, inputs = read_saved_model(folder), np.load(folder / "inputs.npz")
    before = compilations().copy()
    if case.task == "train":
        work = train_step(saved, Batch(*(inputs.get(name) for name in Batch._fields)), precision)
    elif case.task == "iteration":
        work = _completion(saved, inputs["images"], precision)
    elif case.task == "photo":
        passes = Passes(stride=case.stride) if case.stride else None
        parser = Parser(saved, precision=precision, passes=passes)
        work = photo_files.file_to_file(lambda photo: parser(photo).revision, case, folder)
    elif case.tile:
        parser = Parser(dataclasses.replace(saved, tile=case.tile), precision=precision)
        work = Work(partial(parser.predict, inputs["photos"][0]), np.asarray)
        work = _then_completed(work, inputs, precision) if case.completes else work
    else:
        work = inference(saved, inputs["photos"], precision)

    def cache_state() -> str:
        events = compilations() - before
        if not events["cache_hits"]:
            return "cold"
        return "part cached" if events["cache_misses"] else "cached"

    return work._replace(cache=cache_state)


@cache
def compilations() -> Counter[str]:
    """JAX's events since the first call. Each program, cached or not, is one of "programs"."""
    events: Counter[str] = Counter()

    def count(event: str, *_: Any, **__: Any) -> None:
        name = event.rpartition("/")[2]
        events["programs" if name == "backend_compile_duration" else name] += 1

    jax.monitoring.register_event_listener(count)
    jax.monitoring.register_event_duration_secs_listener(count)
    return events


def inference(saved: SavedModel, photos: np.ndarray, precision: str) -> Work:
    parser, on_device = Parser(saved, precision=precision), jax.device_put(photos)
    return Work(lambda: jax.block_until_ready(parser.run_tiles(on_device)), np.asarray)


def train_step(saved: SavedModel, batch: Batch, precision: str) -> Work:
    objective = parsing_objective if saved.classes else PretrainingTask.objective
    optimizer, dtype = make_optimizer(ADAM, steps=6000), devices.compute_dtype(precision)
    step = make_step(saved.model, objective, optimizer, saved.normalisation, dtype)
    step, sharded = sharding.parallel(step, 1), sharding.shard(batch, 1)
    state = sharding.replicate(State.start(saved.variables, optimizer), 1)

    def run() -> Any:
        nonlocal state
        state, losses = jax.block_until_ready(step(state, sharded))
        return losses["loss"]

    return Work(run, lambda loss: np.asarray(loss).reshape(()))


def _then_completed(parsing: Work, inputs: Any, precision: str) -> Work:
    """Random weights find no pattern, so the completion gets the labels in place of their parse."""
    completer, labels = Completer(precision=precision), inputs["labels"][0]
    hidden = np.zeros_like(labels)
    hidden[len(labels) // 2 :, : len(labels) // 2] = 1
    planes = np.stack([*(labels == n for n in range(len(CLASSES))), hidden]).astype(np.float32)

    def run() -> np.ndarray:
        completer.fuse_into(planes.copy(), CLASSES, "blend")
        return parsing.run()

    return parsing._replace(run=run)


def _completion(saved: SavedModel, images: np.ndarray, precision: str) -> Work:
    model, mode = PatternCompletion(saved.model.iterations), Mode(devices.compute_dtype(precision))
    inputs = jax.device_put((images[..., :3], images[..., 3:]))
    variables = jax.device_put({"params": saved.variables["params"]["completion"]})
    variables = jax.jit(lambda v: model.apply(v, *inputs, mode, mutable=[PREPARED])[1])(variables)

    @devices.jit
    def complete(variables: Any, pattern: jax.Array, hidden: jax.Array) -> jax.Array:
        with devices.exact_if_float32(mode.dtype):
            return ops.softmax(model.apply(variables, pattern, hidden, mode)[-1])

    return Work(lambda: complete(variables, *inputs).block_until_ready(), np.asarray)
