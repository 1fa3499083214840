"""The training loop."""

import math
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from ml_collections import ConfigDict

from facade_jax import devices
from facade_jax.data.pictures import write_picture
from facade_jax.errors import FacadeError
from facade_jax.evaluation.scores import Scores
from facade_jax.profiling import recording, stage
from facade_jax.progress import say
from facade_jax.threads import in_background
from facade_jax.training.checkpoints import Checkpoints
from facade_jax.training.curves import loss_curves
from facade_jax.training.experiment import Experiment
from facade_jax.training.logs import Log
from facade_jax.training.reviews import final_review, review
from facade_jax.training.signals import stop_request
from facade_jax.training.stages import earlier_stages
from facade_jax.training.step import State
from facade_jax.training.workdir import CURVES_FILE, claim_workdir, earlier_run


class Trained(NamedTuple):
    model: Path
    scores: Scores | None
    """On the test photos, if there are any."""


def train(config: ConfigDict, workdir: Path | str, profile: Path | str | None = None) -> Trained:
    """Trains, or resumes, in `workdir`; saves the model there and scores it on the test photos.

    A JAX trace of the first steps is written to the folder `profile`, if there is one.
    """
    devices.set_up()
    workdir = Path(workdir).expanduser()
    experiment = Experiment(config)
    stages = {name: Experiment(own) for name, own in earlier_stages(config).items()}
    earlier_run(workdir)  # Refuses a stranger's folder before any stage writes into it.
    start = config.completion.start if stages else ""
    for number, (name, earlier) in enumerate(stages.items(), start=1):
        say(f"Stage {number} of {len(stages) + 1}: completion, on {name.replace('_', ' ')}")
        if start:
            earlier.start_completion_from(start)
        start = _train_stage(earlier, workdir / name).model
    if stages:
        say(f"Stage {len(stages) + 1} of {len(stages) + 1}")
        experiment.start_completion_from(start)
    trained = _train_stage(experiment, workdir, profile)
    folders = {name.replace("_", " "): workdir / name for name in stages}
    write_picture(
        workdir / CURVES_FILE, loss_curves(folders | {config.model.architecture: workdir})
    )
    return trained


def _train_stage(
    experiment: Experiment, workdir: Path, profile: Path | str | None = None
) -> Trained:
    config = experiment.config
    split, hardware = experiment.split, devices.describe(experiment.dtype, experiment.device_count)
    say(f"Training on {hardware}: {experiment.steps} steps on {len(split.train)} photos")

    if experiment.device_count < (available := devices.local_count()) and not config.devices:
        say(f"A batch that is a multiple of {available} would use all {available} devices")

    earlier = earlier_run(workdir)
    with closing(Checkpoints(workdir / "checkpoints")) as checkpoints:
        start = checkpoints.latest_step
        claim_workdir(workdir, earlier, experiment, start)
        if start:
            say(f"Resuming from step {start}")
            state = checkpoints.restore(jax.eval_shape(experiment.initial_state))
        else:
            state = experiment.initial_state()
        with closing(Log(workdir, start, experiment.steps, config.batch_size)) as log:
            if start < experiment.steps:
                with recording(profile):
                    state = _run_steps(experiment, state, checkpoints, log)

    saved = experiment.saved_model(state.variables)
    saved.write(workdir / "model")
    say(f"Saved the model in {workdir / 'model'}")
    return Trained(workdir / "model", final_review(experiment, saved, workdir))


def _run_steps(experiment: Experiment, state: State, checkpoints: Checkpoints, log: Log) -> State:
    config, count = experiment.config, experiment.device_count
    start, steps = checkpoints.latest_step, experiment.steps
    take_step = experiment.parallel_step()
    replicated = devices.replicate(state, count)
    unread: list[tuple[int, Any]] = []

    def read_losses(leave: int) -> None:
        # Reading one step behind keeps the device busy while the host looks.
        while len(unread) > leave:
            step, losses = unread.pop(0)
            losses = {name: float(x) for name, x in devices.unreplicate(losses).items()}
            if not math.isfinite(losses["loss"]):
                background(lambda: None)  # The advice names the checkpoint that is being written.
                raise _diverged(step, checkpoints)
            log.add_step(losses)
            if step % config.log_every == 0 or step == steps:
                log.write_steps(step, float(experiment.schedule(step - 1)))

    def take_stock(step: int, snapshot: State, reviewing: bool, saving: bool) -> None:
        nonlocal state
        state = jax.device_get(snapshot)
        if not all(np.isfinite(x).all() for x in jax.tree.leaves(state)):
            raise _diverged(step, checkpoints)
        try:
            if reviewing:
                with stage("review"):
                    review(experiment, experiment.saved_model(state.variables), step, log)
        finally:  # A bad validation photo must not cost the steps.
            if saving:
                with stage("checkpoint"):
                    checkpoints.save(step, state)

    say("Compiling the step")
    with stop_request() as stop, in_background() as background:
        for step, batch in enumerate(experiment.loader.batches(start, steps), start + 1):
            with stage("model"):
                replicated, losses = take_step(replicated, devices.shard(batch, count))
            unread.append((step, losses))
            stopping = stop.is_set() and step < steps
            saving = stopping or step == steps or step % config.checkpoint_every == 0
            reviewing = step == steps or step % config.evaluate_every == 0
            task = None
            if saving or reviewing:
                task = partial(take_stock, step, devices.snapshot(replicated), reviewing, saving)
            read_losses(leave=0 if task or step == start + 1 else 1)
            background(task)
            if stopping:
                break
    if step < steps:
        raise FacadeError(f"stopped and saved at step {step}; the same command resumes")
    return state


def _diverged(step: int, checkpoints: Checkpoints) -> FacadeError:
    kept = checkpoints.latest_step
    advice = f"the checkpoint of step {kept} is kept" if kept else "nothing was saved"
    return FacadeError(
        f"training met a NaN or an infinity by step {step}; {advice}. "
        "Lower config.optimizer.learning_rate, in a new --workdir if the loss had already grown"
    )
