"""Making sure that a working folder's files belong to the run that is starting."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from facade_jax.data.datasets import Dataset
from facade_jax.errors import FacadeError
from facade_jax.files import read_json, remove_drafts, write_json
from facade_jax.progress import say
from facade_jax.training.config_files import flat_fields
from facade_jax.training.experiment import Experiment
from facade_jax.training.logs import METRICS_FILE
from facade_jax.weights.saved_model import find_saved_model

CONFIG_FILE, CURVES_FILE = "config.json", "losses.png"

_PHOTOS = "training_photos"
_ELSEWHERE = "choose another --workdir"
_WRITTEN = (CONFIG_FILE, METRICS_FILE, CURVES_FILE, "checkpoints", "model", "evaluation")

_FREE = (
    "log_every",
    "checkpoint_every",
    "evaluate_every",
    "devices",
    "data.root",
    "data.opening_size",
    "plug_in_completion",
)
"""Fields that do not change what is learnt."""
_LENGTH = ("steps", "epochs")
_ADJUSTABLE = (*_LENGTH, "batch_size", "accumulate", "precision", "optimizer.")
"""Fields that may change while steps are left, to train for longer or to get past a NaN."""


@contextmanager
def locked(workdir: Path) -> Iterator[None]:
    """The system releases the lock however the process ends."""
    earlier_run(workdir)  # Refuses a stranger's folder before anything is written into it.
    workdir.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(workdir / ".lock").acquire(blocking=False)
    except Timeout as error:
        raise FacadeError(
            f"{workdir}: another run is using it; wait for that, or {_ELSEWHERE}"
        ) from error
    with lock:
        remove_drafts(workdir)
        yield


def earlier_run(workdir: Path) -> dict[str, Any]:
    """The fields of the run that the folder holds, if any. Other files in the way are an error."""
    path = workdir / CONFIG_FILE
    fields = read_json(path) if path.is_file() else {}
    if isinstance(fields, dict) and _PHOTOS in fields:
        return fields
    for name in _WRITTEN:
        if (taken := workdir / name).is_file() or (taken.is_dir() and any(taken.iterdir())):
            raise FacadeError(f"{taken}: exists, and is not from a training run; {_ELSEWHERE}")
    return {}


def claim_workdir(
    workdir: Path, earlier: dict[str, Any], experiment: Experiment, done: int
) -> None:
    """Records the experiment, unless the `done` steps in the folder were those of another."""
    if not done and find_saved_model(workdir):
        raise FacadeError(f"{workdir}: holds a trained model but no checkpoint; {_ELSEWHERE}")
    if done > experiment.steps:
        raise FacadeError(f"{workdir}: is already at step {done}; train for longer or {_ELSEWHERE}")

    fields = json.loads(json.dumps(flat_fields(experiment.config)))
    for field, value in sorted(fields.items(), key=lambda x: x[0] != "model.architecture"):
        if not done or field in _FREE or earlier.get(field, value) == value:
            continue
        change = f"config.{field} was {earlier[field]!r} and is now {value!r}"
        if not field.startswith(_ADJUSTABLE if done < experiment.steps else _LENGTH):
            raise FacadeError(f"{workdir}: holds another run: {change}; {_ELSEWHERE}")
        say(change)

    photos = _fingerprint(experiment.split.train)
    if done and earlier[_PHOTOS] != photos:
        raise FacadeError(f"{workdir}: holds a run on other photos; {_ELSEWHERE}")
    write_json(workdir / CONFIG_FILE, fields | {_PHOTOS: photos})


def _fingerprint(photos: Dataset) -> str:
    """Of the names and the first labels, which stay the same when the data is moved."""
    names = json.dumps([photos.classes, photos.stems]).encode()
    return hashlib.sha256(names + photos.labels(photos.stems[0]).tobytes()).hexdigest()
