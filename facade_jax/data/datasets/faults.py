"""A dataset's first bad file stops its opening, unless `data check` is collecting them all."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from facade_jax.data.datasets.dataset import name_some
from facade_jax.errors import FacadeError
from facade_jax.progress import progress_bar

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


def refuse(fault: str, files: Collection[Path]) -> None:
    if (faults := _collected.get()) is not None:
        faults += [f"{fault} {file}" for file in files]
    elif files:
        raise FacadeError(f"{fault} {name_some(files)}")


def sound(stems: Collection[str], check: Callable[[str], object]) -> tuple[str, ...]:
    """The stems, sorted, for which `check` raises no error."""
    faults, passed = _collected.get(), []
    with progress_bar("opening", len(stems), "photo") as bar:
        for stem in sorted(stems):
            try:
                check(stem)
                passed.append(stem)
            except FacadeError as error:
                if faults is None:
                    raise
                faults.append(str(error))
            bar.update()
    return tuple(passed)
