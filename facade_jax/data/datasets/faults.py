"""A dataset's first bad file stops its opening, unless `data check` is collecting them all."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from facade_jax.errors import FacadeError, name_some
from facade_jax.progress import tracked

_collected: ContextVar[list[str] | None] = ContextVar("faults", default=None)


@contextmanager
def collecting_faults() -> Iterator[list[str]]:
    """A dataset that is opened in the block leaves its bad photos out, and lists their faults."""
    faults: list[str] = []
    token = _collected.set(faults)
    try:
        yield faults
    finally:
        _collected.reset(token)


@contextmanager
def noting_fault() -> Iterator[None]:
    """While faults are collected, one in the block ends only the block."""
    try:
        yield
    except FacadeError as error:
        if (faults := _collected.get()) is None:
            raise
        faults.append(str(error))


def refuse(fault: str, files: Collection[Path | str]) -> None:
    if (faults := _collected.get()) is not None:
        faults += [f"{fault} {file}" for file in files]
    elif files:
        raise FacadeError(f"{fault} {name_some(files)}")


def leave_out(reason: str, photos: Collection[Path | str]) -> None:
    """No photo is dropped without a word."""
    if photos:
        logging.getLogger(__name__).warning("left out, %s: %s", reason, name_some(photos))


def sound(stems: Collection[str], check: Callable[[str], object]) -> tuple[str, ...]:
    """The stems, sorted, for which `check` raises no error."""
    passed = []
    for stem in tracked("opening", sorted(stems)):
        with noting_fault():
            check(stem)
            passed.append(stem)
    return tuple(passed)
