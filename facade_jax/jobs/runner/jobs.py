"""Doing one job for each photo of some folders: safely, on threads, and past any bad photo."""

import errno
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from facade_jax.data.classes import CLASSES_FILE, read_classes
from facade_jax.data.datasets.dataset import name_some
from facade_jax.data.photos import find_photos
from facade_jax.data.results import is_result
from facade_jax.errors import FacadeError, unexpected
from facade_jax.files import remove_drafts, write_json
from facade_jax.jobs.runner.names import result_names, titles
from facade_jax.jobs.runner.shards import Shard
from facade_jax.progress import progress_bar, say
from facade_jax.threads import map_ahead, photo_threads

Photos = Path | str | Iterable[Path | str]
"""Files or folders."""

_ELSEWHERE = "choose another output folder"


class Outcome(NamedTuple):
    done: dict[Path, Path]
    """Each finished photo's main file."""
    failed: dict[Path, str]
    """Why each other photo has none."""


class Outputs(NamedTuple):
    endings: tuple[str, ...]
    """Those that a user's own file may have too. The first is the main file's."""
    is_ours: Callable[[Path], bool]

    def check_replaceable(self, path: Path) -> None:
        if os.path.lexists(path) and not self.is_ours(path):
            raise FacadeError(f"{path}: exists, and is not an earlier result; {_ELSEWHERE}")


MASKS = Outputs((".png", ".json"), is_result)


def as_paths(photos: Photos) -> list[Path]:
    given = [photos] if isinstance(photos, Path | str) else photos
    return [Path(path).expanduser() for path in given]


def photos_in(inputs: list[Path], is_mask: Callable[[Path], bool] = lambda _: False) -> list[Path]:
    """A folder's masks and earlier results are left out, but no file that is given by name."""
    named = set(inputs)
    found = [p for p in find_photos(inputs) if p in named or not (is_result(p) or is_mask(p))]
    if not found:
        raise FacadeError(f"only masks and earlier results are in {name_some(inputs)}")
    return found


class Jobs:
    """Making one finds the photos, and refuses an output folder in which anything could be lost."""

    def __init__(
        self,
        photos: Photos,
        out: Path | str,
        outputs: Outputs = MASKS,
        find: Callable[[list[Path]], list[Path]] = photos_in,
        within: str = "",
        shard: tuple[int, int] | None = None,
    ) -> None:
        """`within` is the subfolder of `out` for each photo's own files."""
        inputs, self.out = as_paths(photos), Path(out).expanduser()
        self.shard, self._main = Shard.checked(shard), outputs.endings[0]
        if self.out.exists() and not self.out.is_dir():
            raise FacadeError(f"{self.out}: is a file; {_ELSEWHERE}")
        found = find(inputs)
        self.keep_out_of(found)
        self.out /= within
        self.names, self.titles = result_names(found, inputs), titles(found, inputs)
        self.own = self.shard.share_of(found)
        for photo in self.own:
            for ending in outputs.endings:
                outputs.check_replaceable(self.file(self.names[photo], ending))

    def keep_out_of(self, inputs: Iterable[Path]) -> None:
        real_out = self.out.resolve()
        for path in inputs:
            if path.resolve().is_relative_to(real_out):
                raise FacadeError(f"{self.out}: holds the input {path}; {_ELSEWHERE}")

    def list_classes(self, classes: Sequence[str]) -> None:
        listed = self.out / CLASSES_FILE
        if listed.exists() and read_classes(listed) != tuple(classes):
            raise FacadeError(f"{self.out}: holds masks with other classes; {_ELSEWHERE}")
        write_json(listed, list(classes), indent=None)

    def run(self, job: Callable[[Path, str], None], task: str, at_once: int = 2) -> Outcome:
        """Calls `job(photo, name)`, which writes the files that start with that name.

        At least `at_once` photos are in progress together, and more if there are cores for them.
        """
        if self.shard.total == 1:
            remove_drafts(self.out)

        def attempt(photo: Path) -> tuple[Path, str | None]:
            try:
                job(photo, self.names[photo])
            except FacadeError as error:
                return photo, str(error)
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT):
                    advice = "make room, and the same command goes on from there"
                    raise FacadeError(f"{self.out}: {error.strerror}; {advice}") from error
                return photo, f"{photo}: its results cannot be written ({error.strerror})"
            except Exception as error:  # One odd photo must not cost the thousands after it.
                return photo, f"{photo}: {unexpected(error)}"
            return photo, None

        outcome = Outcome({}, {})
        with progress_bar(task, len(self.own), "photo") as bar:
            for photo, fault in map_ahead(attempt, self.own, photo_threads(at_once)):
                if fault:
                    outcome.failed[photo] = fault
                    say(f"Skipped {fault}")
                else:
                    outcome.done[photo] = self.file(self.names[photo], self._main)
                bar.update()
        return outcome

    def file(self, name: str, ending: str) -> Path:
        return self.out / f"{name}{ending}"
