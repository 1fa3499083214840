"""A training run, stage by stage. Of several hosts, only the first touches the working folder."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np
from ml_collections import ConfigDict

from facade_jax import cache, devices
from facade_jax.devices import hosts
from facade_jax.evaluation.scores import Scores
from facade_jax.imaging.pictures import write_picture
from facade_jax.profiling import recording
from facade_jax.progress import say
from facade_jax.training.checkpoints import Checkpoints, restored
from facade_jax.training.config_files import load_config
from facade_jax.training.curves import loss_curves
from facade_jax.training.experiment import Experiment
from facade_jax.training.logs import Log
from facade_jax.training.stages import earlier_stages
from facade_jax.training.stepping import RunFiles, run_steps
from facade_jax.training.workdir import CURVES_FILE, claim_workdir, earlier_run, locked


class Trained(NamedTuple):
    model: Path
    scores: Scores | None
    """On the test photos, if there are any; on the first host only."""


@cache.keeping_programs()
def train(
    config: ConfigDict | Path | str, workdir: Path | str, profile: Path | str | None = None
) -> Trained:
    """Trains, or resumes, in `workdir`; saves the model there and scores it on the test photos.

    `config` may also be a file, or a shipped one's name.
    A JAX trace of the first steps is written to the folder `profile`, if there is one.
    """
    workdir = Path(workdir).expanduser()
    config = load_config(str(config)) if isinstance(config, Path | str) else config
    experiment = Experiment(config)
    stages = {name: Experiment(own) for name, own in earlier_stages(config).items()}
    hosts.check_hosts_agree(experiment.identity(), "configs or training photos")
    if hosts.host()[0]:
        for own in (*stages.values(), experiment):
            _follow_stage(own)
        return Trained(workdir / "model", None)

    with locked(workdir):
        start = config.completion.start if stages else ""
        for number, (name, earlier) in enumerate(stages.items(), start=1):
            say(f"Stage {number} of {len(stages) + 1}: completion, on {name.replace('_', ' ')}")
            if start:
                earlier.start_completion_from(start)
            start = _lead_stage(earlier, workdir / name).model
        if stages:
            say(f"Stage {len(stages) + 1} of {len(stages) + 1}")
            experiment.start_completion_from(start)
        trained = _lead_stage(experiment, workdir, profile)
        folders = {name.replace("_", " "): workdir / name for name in stages}
        curves = loss_curves(folders | {config.model.architecture: workdir})
        write_picture(workdir / CURVES_FILE, curves)
    return trained


def _lead_stage(
    experiment: Experiment, workdir: Path, profile: Path | str | None = None
) -> Trained:
    config, count = experiment.config, experiment.device_count
    hardware, (_, host_count) = devices.describe(experiment.dtype, count), hosts.host()
    hardware += f", on each of {host_count} hosts" if host_count > 1 else ""
    say(f"Training on {hardware}: {experiment.steps} steps on {len(experiment.split.train)} photos")
    if count < (available := devices.local_count()) and not config.devices:
        say(f"A batch that is a multiple of {available * host_count} would use all the devices")

    earlier, checkpoints = earlier_run(workdir), Checkpoints(workdir / "checkpoints")
    start, tensors = checkpoints.newest()
    claim_workdir(workdir, earlier, experiment, start)
    if start:
        say(f"Resuming from step {start}")
        state = restored(tensors, jax.eval_shape(experiment.initial_state))
    else:
        state = experiment.initial_state()
    del tensors
    _, state = hosts.from_first_host((np.int32(start), state))
    with closing(Log(workdir, start, experiment.steps, config.batch_size)) as log:
        if start < experiment.steps:
            with recording(profile):
                state = run_steps(experiment, state, start, RunFiles(checkpoints, log))

    saved = experiment.saved_model(state.variables)
    saved.write(workdir / "model")
    say(f"Saved the model in {workdir / 'model'}")
    return Trained(workdir / "model", experiment.task.test(saved, workdir / "evaluation"))


def _follow_stage(experiment: Experiment) -> None:
    shapes = jax.eval_shape(experiment.initial_state)
    blank = jax.tree.map(lambda x: np.zeros(x.shape, x.dtype), shapes)
    start, state = hosts.from_first_host((np.int32(0), blank))
    if start < experiment.steps:
        run_steps(experiment, state, int(start), None)
