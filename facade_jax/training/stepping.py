"""The training loop: steps on the devices, while the host logs, validates and saves."""

import math
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np

from facade_jax.devices import hosts, sharding
from facade_jax.errors import FacadeError
from facade_jax.profiling import stage
from facade_jax.progress import say
from facade_jax.threads import in_background
from facade_jax.training.checkpoints import Checkpoints
from facade_jax.training.experiment import Experiment
from facade_jax.training.logs import Log
from facade_jax.training.signals import stop_request
from facade_jax.training.step import STOPPING, State


class RunFiles(NamedTuple):
    checkpoints: Checkpoints
    log: Log


def run_steps(experiment: Experiment, state: State, start: int, files: RunFiles | None) -> State:
    """From step `start` to the last. A host without `files` only computes, and gets no state."""
    config, count, steps = experiment.config, experiment.device_count, experiment.steps
    take_step, is_alone = experiment.parallel_step(), hosts.host()[1] == 1
    replicated = sharding.replicate(state, count)
    unread: list[tuple[int, Any]] = []
    step, agreed, fault = start, False, None

    def read_losses(leave: int) -> None:
        # Reading one step behind keeps the device busy while the host looks.
        nonlocal agreed
        while len(unread) > leave:
            step, losses = unread.pop(0)
            losses = {name: float(x) for name, x in sharding.unreplicate(losses).items()}
            agreed |= losses.pop(STOPPING) > 0
            if not math.isfinite(losses["loss"]):
                background(lambda: None)  # The advice names the checkpoint that is being written.
                raise _diverged(step, files)
            if files:
                files.log.add_step(losses)
            if files and (step % config.log_every == 0 or step == steps):
                files.log.write_steps(step, float(experiment.schedule(step - 1)))

    def take_stock(step: int, snapshot: State, validating: bool, saving: bool) -> None:
        nonlocal state
        assert files
        state = jax.device_get(snapshot)
        if not all(np.isfinite(x).all() for x in jax.tree.leaves(state)):
            raise _diverged(step, files)
        if saving and step not in files.checkpoints.steps:
            with stage("checkpoint"):
                files.checkpoints.save(step, state)
        if validating:
            with stage("validate"):
                saved = experiment.saved_model(state.variables)
                files.log.write_validation(step, experiment.task.validate(saved))

    def pause(validating: bool, saving: bool) -> None:
        job = files and partial(take_stock, step, sharding.snapshot(replicated), validating, saving)
        read_losses(leave=0)
        background(job)

    say("Compiling the step")
    with stop_request() as stop, in_background() as background:
        batches = experiment.loader.batches(start, steps)
        # Hosts stop together, once a request has come back to them all with a step's losses.
        while step < steps and not (stop.is_set() and step > start if is_alone else agreed):
            try:
                batch = next(batches)
            except FacadeError as error:
                if step == start or not is_alone:
                    raise
                fault = error
                break
            stopping = np.full(len(batch.photos), stop.is_set(), np.float32)
            with stage("model"):
                given = sharding.shard(batch._replace(stopping=stopping), count)
                replicated, losses = take_step(replicated, given)
            step += 1
            unread.append((step, losses))
            saving = step == steps or step % config.checkpoint_every == 0
            validating = step == steps or step % config.evaluate_every == 0
            if saving or validating:
                pause(validating, saving)
            else:
                read_losses(leave=int(step > start + 1))
                background(None)
        if step < steps:
            pause(validating=False, saving=True)
    if step < steps:
        hosts.wait_for_hosts()
        saved = f"stopped and saved at step {step}; the same command resumes"
        raise FacadeError(f"{fault}; {saved}" if fault else saved)
    return state


def _diverged(step: int, files: RunFiles | None) -> FacadeError:
    kept = f"; {files.checkpoints.kept}" if files else ""
    return FacadeError(
        f"training met a NaN or an infinity by step {step}{kept}. "
        "Lower config.optimizer.learning_rate, in a new --workdir if the loss had already grown"
    )
