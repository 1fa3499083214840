"""Doing one job for each photo: on threads, past any bad photo, and only where it is not done."""

import dataclasses
import errno
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from facade_jax import __version__
from facade_jax.errors import FacadeError, unexpected
from facade_jax.files import check_size, digest_of
from facade_jax.imaging.classes import check_same_classes, write_classes
from facade_jax.imaging.image_files import MAX_MEGABYTES
from facade_jax.imaging.photo import IsMaskError, Photo, open_photo
from facade_jax.imaging.results import Entry
from facade_jax.jobs.runner.identity import state_of
from facade_jax.jobs.runner.inputs import Inputs, say_left_out
from facade_jax.jobs.runner.output import output_folder, publishing
from facade_jax.jobs.runner.plan import Job, plan
from facade_jax.jobs.runner.record import LABELME, Drafts, Record
from facade_jax.jobs.runner.shards import Shard
from facade_jax.pipeline.pipeline import Pipeline
from facade_jax.profiling import recording, stage
from facade_jax.progress import say, warn
from facade_jax.threads import map_photos

_TELLING = (".json", ".overlay.jpg")
"""The endings of results that come out the same only for the same photo."""


class Outcome(NamedTuple):
    """What a function for folders returns."""

    done: dict[Path, Path]
    """Each finished photo's main file."""
    failed: dict[Path, str]
    """Why each other photo has none."""


@contextmanager
def running(
    job: Job,
    inputs: Inputs,
    out: Path | str,
    shard: tuple[int, int] | None = None,
    profile: Path | str | None = None,
    followed: Collection[Path] = (),
) -> Iterator["Run"]:
    """`followed` are the input folders in which a deleted photo takes its results with it."""
    share = Shard.checked(shard)
    with output_folder(out, share, (job.name, list(inputs.within.values()))) as record:
        with record.locked():
            entries = plan(record, job, inputs, followed)
        with recording(profile):
            yield Run(job, record, entries, share, inputs)


@dataclasses.dataclass
class Run:
    job: Job
    record: Record
    entries: dict[Path, Entry]
    shard: Shard
    inputs: Inputs

    def current(self) -> list[Entry]:
        """The folder's photos: this run's, and those of earlier runs."""
        entries = self.record.entries.values()
        return [x for x in entries if x.job == self.job.name and x.within and not x.shelf]

    def photo(self, path: Path) -> Photo:
        """A picture of flat colours is taken for a mask, unless it was given by name."""
        with stage("decode"):
            return open_photo(path, refuse_mask=self.inputs.is_from_folder(path))

    def is_unchanged(self, photo: Path) -> bool:
        entry = self.entries[photo]
        if not entry.digest or (entry.size, entry.modified) == state_of(photo):
            return True
        return photo.is_file() and digest_of(photo) == entry.digest

    def list_classes(self, classes: Sequence[str]) -> None:
        within = Path(self.job.classes_file).parent
        with self.record.locked():
            if not check_same_classes(self.record.folder / within, classes):
                with publishing(self.record, "classes") as drafts:
                    write_classes(drafts.folder / within, classes)

    def each(
        self,
        make: Callable[[Path, Drafts], None],
        pipeline: Pipeline | None,
        settings: Mapping[str, Any] | None = None,
        given: Callable[[Path], Mapping[str, Any]] = lambda _: {},
        sources: Callable[[Path], Collection[str]] = lambda _: (),
    ) -> Outcome:
        """Calls `make(photo, drafts)` for each photo that has no results that still hold.

        They follow from the photo, the pipeline, any other `settings` that all share, and what is
        `given` for that photo, in which a path stands for that file's contents. A photo's `sources`
        are the patterns of results that the user has edited, and from which the others now follow.
        """
        shared, at_once = {"version": __version__, **(settings or {})}, 2
        if pipeline:
            say(f"{self.job.doing.capitalize()} on {pipeline.parser}")
            shared["model"], at_once = pipeline.parser.fingerprint(), pipeline.parser.photos_at_once
        own = self.shard.share_of(list(self.entries))
        outcome, unchanged, masks = Outcome({}, {}), [], {}

        def attempt(photo: Path) -> str:
            try:
                if not self._renew(photo, make, shared, given(photo), sources(photo)):
                    unchanged.append(photo)
            except Exception as error:  # One odd photo must not cost the thousands after it.
                if not (isinstance(error, IsMaskError) and self.inputs.is_from_folder(photo)):
                    return self._record_fault(photo, error)
                masks[photo] = str(error)  # The error itself would keep the pixels in memory.
                if self.entries[photo].files:
                    self.record.shelve(self.entries[photo])
            return ""

        with closing(map_photos(self.job.doing, attempt, own, at_once)) as faults:
            for photo, fault in faults:
                if fault:
                    outcome.failed[photo] = fault
                    warn(f"Skipped {fault}")
                elif photo not in masks:
                    outcome.done[photo] = self.record.path(self.entries[photo], self.job.files[0])
        if len(masks) == len(self.entries):
            raise IsMaskError(masks[own[0]])
        say_left_out(masks)
        if unchanged:
            say(f"Already finished, and unchanged: {len(unchanged)} of {len(own)}")
        return outcome

    def _record_fault(self, photo: Path, error: Exception) -> str:
        """Returns the line for the user. A full disk is no photo's fault, and stops the run."""
        entry, reason = self.entries[photo], ""
        match error:
            case FacadeError():
                fault = str(error)
            case OSError(errno=errno.ENOSPC | errno.EDQUOT):
                advice = "make room, and the same command goes on from there"
                raise FacadeError(f"{self.record.folder}: {error.strerror}; {advice}") from error
            case OSError():
                fault = f"{photo}: its results cannot be written ({error.strerror})"
            case _:
                fault, reason = f"{photo}: {unexpected(error)}", "an unexpected error"
        # The record's copy goes into reports, so it names no place on this machine.
        reason = reason or fault.removeprefix(f"{photo}: ").replace(str(photo), photo.name)
        entry.fault = reason.removeprefix(f"{self.record.folder}/")
        self.record.save(entry)
        return fault

    def _renew(
        self,
        photo: Path,
        make: Callable[[Path, Drafts], None],
        settings: Mapping[str, Any],
        given: Mapping[str, Any],
        sources: Collection[str],
    ) -> bool:
        """Whether the photo had to be done."""
        entry, state = self.entries[photo], state_of(photo)
        if sources:
            settings = {**settings, "source": [self.record.path(entry, x) for x in sources]}
        with stage("decode"):
            digest = input_digest(photo)
            # As the record will give them back. Some results hold the photo's name.
            plain = json.dumps([{**settings, "photo": photo.name}, given], default=input_digest)
            settings, given = json.loads(plain)
        is_same_subject = (entry.digest, entry.given) == (digest, given)
        is_whole = all(self.record.path(entry, pattern).exists() for pattern in entry.files)
        is_done = is_same_subject and is_whole and entry.settings == settings

        def edit_stays(pattern: str, as_before: Collection[str]) -> bool:
            if not entry.digest:  # From before there were records, so only its files can tell.
                return bool(self.job.likeness) or any(x.endswith(_TELLING) for x in as_before)
            return is_same_subject or pattern in as_before or pattern == LABELME

        if not is_done:
            with self.record.drafting(entry.name) as drafts:
                make(photo, drafts)
                written = drafts.written(self.job.files)
                with stage("write"):
                    self.record.commit(entry, written, edit_stays, whole=True, sources=sources)
        if not is_done or entry.fault or (entry.size, entry.modified) != state:
            entry.settings, entry.given, entry.fault = settings, dict(given), ""
            entry.digest, (entry.size, entry.modified) = digest, state
            self.record.save(entry)
        return not is_done


def input_digest(path: Path) -> str:
    try:
        check_size(path, MAX_MEGABYTES)
        return digest_of(path)
    except OSError as error:
        raise FacadeError(f"{path}: {error.strerror}") from error
