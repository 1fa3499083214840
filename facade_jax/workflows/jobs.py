"""Doing one job for each photo of some folders: safely, on threads, and past any bad photo."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from facade_jax.data.classes import read_classes
from facade_jax.data.datasets.dataset import name_some
from facade_jax.data.masks import CLASSES_FILE
from facade_jax.data.photos import find_photos
from facade_jax.data.results import is_result
from facade_jax.errors import FacadeError
from facade_jax.files import remove_drafts, write_json
from facade_jax.inference.batching import photo_threads
from facade_jax.progress import progress_bar, say
from facade_jax.threads import map_ahead
from facade_jax.workflows.names import result_names, titles

Photos = Path | str | Iterable[Path | str]
"""Files or folders."""

_ELSEWHERE = "choose another output folder"


class Outcome(NamedTuple):
    done: dict[Path, Path]
    """Each finished photo's mask."""
    failed: dict[Path, str]
    """Why each other photo has none."""


def check_replaceable(path: Path) -> None:
    if os.path.lexists(path) and not is_result(path):
        raise FacadeError(f"{path}: exists, and is not an earlier result; {_ELSEWHERE}")


class Jobs:
    """Making one finds the photos, and refuses an output folder in which anything could be lost."""

    def __init__(
        self,
        photos: Photos,
        out: Path | str,
        is_mask: Callable[[Path], bool] = lambda _: False,
        within: str = "",
    ) -> None:
        """`within` is the subfolder of `out` for each photo's own files."""
        given = [photos] if isinstance(photos, Path | str) else photos
        inputs = [Path(path).expanduser() for path in given]
        self.out = Path(out).expanduser()
        if self.out.exists() and not self.out.is_dir():
            raise FacadeError(f"{self.out}: is a file; {_ELSEWHERE}")
        named = set(inputs)
        found = [p for p in find_photos(inputs) if p in named or not (is_result(p) or is_mask(p))]
        if not found:
            raise FacadeError(f"only masks and earlier results are in {name_some(inputs)}")
        self.keep_out_of(found)
        self.out /= within
        self.names, self.titles = result_names(found, inputs), titles(found, inputs)
        for name in self.names.values():
            for ending in (".png", ".json"):
                check_replaceable(self.file(name, ending))

    def keep_out_of(self, inputs: Iterable[Path]) -> None:
        real_out = self.out.resolve()
        for path in inputs:
            if path.resolve().is_relative_to(real_out):
                raise FacadeError(f"{self.out}: holds the input {path}; {_ELSEWHERE}")

    def run(
        self, job: Callable[[Path, str], None], classes: Sequence[str], task: str, at_once: int = 2
    ) -> Outcome:
        """Calls `job(photo, name)`, which writes the files that start with that name.

        At least `at_once` photos are in progress together, and more if there are cores for them.
        """
        listed = self.out / CLASSES_FILE
        if listed.exists() and read_classes(listed) != tuple(classes):
            raise FacadeError(f"{self.out}: holds masks with other classes; {_ELSEWHERE}")
        write_json(listed, list(classes), indent=None)
        remove_drafts(self.out)

        def attempt(photo: Path) -> tuple[Path, str | None]:
            try:
                job(photo, self.names[photo])
            except FacadeError as error:
                return photo, str(error)
            except OSError as error:
                return photo, f"{photo}: its results cannot be written ({error.strerror})"
            except Exception as error:  # One odd photo must not cost the thousands after it.
                reason = " ".join(str(error).split())
                return photo, f"{photo}: an unexpected {type(error).__name__} ({reason})"
            return photo, None

        outcome = Outcome({}, {})
        with progress_bar(task, len(self.names), "photo") as bar:
            for photo, fault in map_ahead(attempt, self.names, photo_threads(at_once)):
                if fault:
                    outcome.failed[photo] = fault
                    say(f"Skipped {fault}")
                else:
                    outcome.done[photo] = self.file(self.names[photo], ".png")
                bar.update()
        return outcome

    def file(self, name: str, ending: str) -> Path:
        return self.out / f"{name}{ending}"
