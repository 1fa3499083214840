"""Doing a photo's job only if no earlier run has done it with the same inputs and settings."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from facade_jax import __version__
from facade_jax.data.photos import open_image
from facade_jax.data.results import stamp_of
from facade_jax.jobs.runner.jobs import Jobs, Outcome
from facade_jax.profiling import stage
from facade_jax.progress import say


class Work:
    """One PNG is written last, with a stamp of all that the photo's files follow from."""

    task: str
    stamped = ".png"
    endings: tuple[str, ...] = ()
    """Of the photo's other files."""

    def __init__(self, jobs: Jobs, fingerprint: object, at_once: int = 2) -> None:
        """`fingerprint` holds the models and the settings that all the photos share."""
        self.jobs, self._at_once, self._kept = jobs, at_once, list[Path]()
        self.fingerprint = self.task, fingerprint, __version__

    def run(self) -> Outcome:
        outcome = self.jobs.run(self._do, self.task, self._at_once)
        if self._kept:
            say(f"Already finished, and unchanged: {len(self._kept)} of {len(self.jobs.own)}")
        return outcome

    def make(self, path: Path, name: str, stamp: str) -> None:
        raise NotImplementedError

    def sources(self, path: Path) -> Iterable[Path]:
        return [path]

    def settings(self, path: Path) -> object:
        return path.name

    def files(self, name: str) -> list[Path]:
        return [self.jobs.file(name, ending) for ending in self.endings]

    def withdraw(self, name: str) -> None:
        """Call it before the first write, or the old stamp would vouch for a mixture of files."""
        self.jobs.file(name, self.stamped).unlink(missing_ok=True)

    def _do(self, path: Path, name: str) -> None:
        with stage("decode"):
            digests = [_digest(source) for source in self.sources(path)]
        stamp = hashlib.sha256(ascii((digests, self.fingerprint, self.settings(path))).encode())
        is_same = stamp_of(self.jobs.file(name, self.stamped)) == stamp.hexdigest()
        if is_same and all(file.exists() for file in self.files(name)):
            self._kept.append(path)
        else:
            self.make(path, name, stamp.hexdigest())


def _digest(path: Path) -> str:
    if path.suffix != ".json":
        with open_image(path):  # It refuses what is too large before all of it is read.
            pass
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
