"""Orbax checkpoints, from which a run resumes."""

from pathlib import Path
from typing import Any

import jax
import orbax.checkpoint as ocp
from flax.traverse_util import flatten_dict, unflatten_dict

from facade_jax.errors import FacadeError
from facade_jax.training.step import State

FORMAT_VERSION = 1
KEPT = 2


class Checkpoints:
    """The newest few states of a run. Each is written in the background, and appears whole."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        options = ocp.CheckpointManagerOptions(max_to_keep=KEPT, cleanup_tmp_directories=True)
        self._manager = ocp.CheckpointManager(folder.resolve(), options=options)

    def close(self) -> None:
        """Waits for the checkpoint that is being written."""
        self._manager.close()

    @property
    def latest_step(self) -> int:
        return self._manager.latest_step() or 0

    def save(self, step: int, state: State) -> None:
        tree = {"format_version": FORMAT_VERSION, "state": _by_name(state)}
        self._manager.save(step, args=ocp.args.StandardSave(tree), force=True)

    def restore(self, like: State) -> State:
        step = self.latest_step
        where = self.folder / str(step)
        try:
            tree = self._manager.restore(step, args=ocp.args.StandardRestore())
        except Exception as error:  # Orbax and tensorstore raise many kinds.
            raise FacadeError(
                f"{where}: damaged; delete it to resume from the one before"
            ) from error
        if tree["format_version"] > FORMAT_VERSION:
            raise FacadeError(f"{where}: its format needs a newer facade-jax")
        saved = flatten_dict(tree["state"])
        return jax.tree.map_with_path(lambda path, _: saved[_name(path)], like)


def _by_name(state: State) -> dict[str, Any]:
    return unflatten_dict({_name(path): x for path, x in jax.tree.leaves_with_path(state)})


def _name(path: tuple[Any, ...]) -> tuple[str, ...]:
    """Leaves out positions in optax's chain, so that the format does not depend on its order."""
    keys = [key for key in path if not isinstance(key, jax.tree_util.SequenceKey)]
    return tuple(jax.tree_util.keystr((key,), simple=True) for key in keys)
