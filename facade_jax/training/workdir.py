"""Making sure that a working folder's checkpoints belong to the run that is starting."""

import json
from pathlib import Path
from typing import Any

from facade_jax.errors import FacadeError
from facade_jax.files import read_json, write_json
from facade_jax.progress import say
from facade_jax.weights.saved_model import find_saved_model

CONFIG_FILE = "config.json"

_FREE = ("log_every", "checkpoint_every", "evaluate_every", "devices", "data.root")
"""Fields that do not change what is learnt."""
_ADJUSTABLE = ("steps", "epochs", "batch_size", "accumulate", "precision", "optimizer.")
"""Fields that may change while steps are left, to train for longer or to get past a NaN."""


def claim_workdir(workdir: Path, fields: dict[str, Any], done: int, steps: int) -> None:
    """Records the config's `fields`, unless the `done` steps in the folder had other ones."""
    path, elsewhere = workdir / CONFIG_FILE, "choose another --workdir"
    if not done and find_saved_model(workdir):
        raise FacadeError(f"{workdir}: holds a trained model but no checkpoint; {elsewhere}")
    if done > steps:
        raise FacadeError(f"{workdir}: is already at step {done}, past {steps}; {elsewhere}")

    before = read_json(path) if done else {}
    for field, value in json.loads(json.dumps(fields)).items():
        if field in _FREE or before.get(field, value) == value:
            continue
        change = f"config.{field} was {before[field]!r} and is now {value!r}"
        if done == steps or not field.startswith(_ADJUSTABLE):
            raise FacadeError(f"{workdir}: holds another run: {change}; {elsewhere}")
        say(change)
    write_json(path, fields)
