"""Orbax checkpoints, from which a run resumes."""

import itertools
import logging
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jax
import numpy as np
import orbax.checkpoint as ocp
from flax.traverse_util import flatten_dict, unflatten_dict

from facade_jax.errors import FacadeError
from facade_jax.progress import warn
from facade_jax.training.step import State
from facade_jax.weights.tensors import checksum

FORMAT_VERSION = 1
KEPT = 2
_ITEM, _DRAFT = "default", ".draft"

FlatState = dict[tuple[str, ...], np.ndarray]


class Checkpoints:
    """The newest few states of a run, each whole or absent. The first host alone keeps them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        alone = ocp.options.MultiprocessingOptions(active_processes={0})
        handler = ocp.StandardCheckpointHandler(multiprocessing_options=alone)
        self._orbax = ocp.Checkpointer(handler, multiprocessing_options=alone)

    @property
    def steps(self) -> list[int]:
        return sorted(int(path.name) for path in self.folder.glob("*") if path.name.isdecimal())

    @property
    def kept(self) -> str:
        steps = self.steps
        return f"the checkpoint of step {steps[-1]} is kept" if steps else "nothing was saved"

    def save(self, step: int, state: State) -> None:
        tensors = {_name(path): x for path, x in jax.tree.leaves_with_path(state)}
        header = {"format_version": FORMAT_VERSION, "checksum": checksum(tensors)}
        draft = self.folder / _DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        try:
            draft.mkdir(parents=True)
            with _quietly():
                tree = header | {"state": unflatten_dict(tensors)}
                self._orbax.save(draft / _ITEM, args=ocp.args.StandardSave(tree))
            draft.rename(self.folder / str(step))
        except Exception as error:  # Orbax and tensorstore raise many kinds.
            shutil.rmtree(draft, ignore_errors=True)
            cause = re.search(
                "No space left on device|Disk quota exceeded|File too large", str(error)
            )
            reason = cause[0] if cause else " ".join(str(error).split())[:200]
            raise FacadeError(
                f"{self.folder}: cannot save step {step} ({reason}); {self.kept}"
            ) from error
        for old in self.steps[:-KEPT]:
            shutil.rmtree((self.folder / str(old)).rename(draft))

    def newest(self) -> tuple[int, FlatState]:
        """The newest sound one, or step 0 if there is none at all. Later ones are set aside."""
        steps = self.steps
        for step in reversed(steps):
            if tensors := self._read(step):
                for damaged in (self.folder / str(later) for later in steps if later > step):
                    names = (damaged.with_suffix(f".damaged{n}") for n in itertools.count(1))
                    aside = damaged.rename(next(name for name in names if not name.exists()))
                    warn(f"{damaged} is damaged, and is set aside as {aside.name}")
                return step, tensors
        if steps:
            raise FacadeError(
                f"{self.folder}: each checkpoint is damaged; choose another --workdir"
            )
        return 0, {}

    def _read(self, step: int) -> FlatState | None:
        where = self.folder / str(step)
        try:
            with _quietly():
                tree = self._orbax.restore(where / _ITEM, args=ocp.args.StandardRestore())
        except Exception:  # As above.
            return None
        if tree["format_version"] > FORMAT_VERSION:
            raise FacadeError(
                f"{where}: format version {tree['format_version']} needs a newer facade-jax"
            )
        # Orbax reads a flipped bit without a word.
        tensors = flatten_dict(tree["state"])
        return tensors if tree.get("checksum") in (None, checksum(tensors)) else None


def restored(tensors: FlatState, like: State) -> State:
    return jax.tree.map_with_path(lambda path, _: tensors[_name(path)], like)


def _name(path: tuple[Any, ...]) -> tuple[str, ...]:
    """Leaves out positions in optax's chain, so that the format does not depend on its order."""
    keys = [key for key in path if not isinstance(key, jax.tree_util.SequenceKey)]
    return tuple(jax.tree_util.keystr((key,), simple=True) for key in keys)


@contextmanager
def _quietly() -> Iterator[None]:
    """Orbax logs pages about an error that it also raises, and then closes its event loop.

    Each tensor that is still in flight prints a traceback about that, even after this block.
    """
    logger, report = logging.getLogger("absl"), sys.unraisablehook

    def report_others(event: Any) -> None:
        if str(event.exc_value) != "Event loop is closed":
            report(event)

    logger.disabled, before = True, logger.disabled
    sys.unraisablehook = report_others
    try:
        yield
        sys.unraisablehook = report
    finally:
        logger.disabled = before
