"""Giving each photo of a run its entry in the output folder's record."""

import os
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from facade_jax.errors import name_some
from facade_jax.imaging.classes import CLASSES_FILE
from facade_jax.imaging.results import Entry, real_path
from facade_jax.jobs.runner.adoption import adopt, adopt_survey, new_entry
from facade_jax.jobs.runner.identity import entries_of, state_of
from facade_jax.jobs.runner.inputs import Inputs
from facade_jax.jobs.runner.names import result_names
from facade_jax.jobs.runner.output import claim
from facade_jax.jobs.runner.record import EARLIER, Record
from facade_jax.progress import warn


class Job(NamedTuple):
    name: str
    doing: str
    """For the progress bar."""
    files: tuple[str, ...]
    """Each photo's, with {} for its name. The first is the one that is returned."""
    summaries: tuple[str, ...] = ()
    """The files that cover all the photos."""
    likeness: str = ""
    """The one of `files` that is a small copy of the photo, if any is."""

    @property
    def classes_file(self) -> str:
        return self.files[0].partition("{}")[0] + CLASSES_FILE


def plan(record: Record, job: Job, inputs: Inputs, followed: Collection[Path]) -> dict[Path, Entry]:
    """Refuses a folder in which a file of someone else's is in the way, before any change.

    The results of a photo that has left one of the `followed` folders go to EARLIER.
    """
    claim(record, job.name, job.summaries)
    if job.name == "survey":
        adopt_survey(record, job.files)
    folder, places = record.folder.resolve(), {x: real_path(x) for x in inputs.within}
    _forget_deleted(record, set(places.values()))
    earlier = [x for x in record.entries.values() if x.job == job.name and x.id != job.name]
    entries = entries_of(places, earlier, record, job.likeness)

    within = {x: _within(entries.get(x), places[x], own) for x, own in inputs.within.items()}
    renamed = {
        photo: entry
        for photo, entry in entries.items()
        if entry.shelf or not places[photo].as_posix().endswith(f"/{entry.within}")
    }
    matched, given = {x.id for x in entries.values()}, set(places.values())
    others = [x for x in earlier if x.id not in matched and not x.shelf]
    displaced = [x for x in others if x.photo_from(folder) in given]
    gone = list({x.id: x for x in (*displaced, *_gone(others, entries, followed, folder))}.values())

    leaving = {x.id for x in (*renamed.values(), *gone)}
    taken = [x.file(file) for x in earlier if x.id not in leaving for file in job.files]
    taken += [os.path.relpath(x, folder) for x in places.values() if x.is_relative_to(folder)]
    unnamed = {x: path for x, path in within.items() if x not in entries or x in renamed}
    names = result_names(unnamed, job.files, [*taken, job.classes_file])
    recorded = {x.file(pattern): x.id for x in record.entries.values() for pattern in x.files}
    for photo, name in names.items():
        entry = new_entry(job.name, name)
        if recorded.keys().isdisjoint(map(entry.file, job.files)):
            adopt(record, entry, job.files)
        for pattern in (x for x in job.files if recorded.get(entry.file(x)) not in leaving):
            record.check_free(entry, pattern)
        entries.setdefault(photo, entry)

    record.rewrite()
    # Renamed photos go by way of EARLIER too, since two may have swapped their names.
    for entry in (x for x in (*gone, *renamed.values()) if not x.shelf):
        record.move(entry, f"{EARLIER}/{entry.id}/", entry.name)
    for photo, entry in entries.items():
        entry.photo, entry.within = way_to(places[photo], folder), within[photo]
        record.entries[entry.id] = entry
        if not entry.digest:  # The next shard need not look at it again.
            entry.size, entry.modified = state_of(photo)
        if photo in renamed:
            record.move(entry, "", names[photo])
    record.rewrite()
    if gone:
        warn(f"Left out, since gone or replaced: {name_some([x.within for x in gone])}")
        record.has_shelved |= any(x.files for x in gone)
    return {photo: entries[photo] for photo in places}


def way_to(photo: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(real_path(photo), folder.resolve())).as_posix()
    except ValueError:  # On another drive.
        return real_path(photo).as_posix()


def _forget_deleted(record: Record, places: set[Path]) -> None:
    """An entry without files matters only for this run, or as the fault of a photo."""
    folder = record.folder.resolve()
    for entry in list(record.entries.values()):
        if entry.files or entry.set_aside:
            files = (*map(entry.file, entry.files), *entry.set_aside)
            matters = any(os.path.lexists(record.folder / file) for file in files)
        else:
            place = entry.photo_from(folder)
            matters = place in places or bool(entry.fault and place.exists())
        if not matters:
            del record.entries[entry.id]


def _gone(
    others: list[Entry], entries: Mapping[Path, Entry], followed: Collection[Path], folder: Path
) -> list[Entry]:
    """Those of the `others` whose photo has left a followed folder, or is there as a copy."""

    def root_of(entry: Entry) -> Path:
        return Path(*entry.photo_from(folder).parts[: -len(Path(entry.within).parts)])

    # A folder that half its photos have left for a followed one has itself been renamed.
    moved, left = Counter(map(root_of, entries.values())), Counter(map(root_of, others))
    renamed = {x for x in left if followed and moved[x] >= left[x] and not x.exists()}
    roots = {x.resolve() for x in followed} | renamed
    digests = {x.digest for x in entries.values() if followed and x.digest}
    return [
        entry
        for entry in others
        if not roots.isdisjoint((place := entry.photo_from(folder)).parents)
        or (entry.digest in digests and not place.exists())
    ]


def _within(entry: Entry | None, place: Path, given: str) -> str:
    """A photo that is given again by itself keeps the subfolders by which it was known."""
    if entry and place.as_posix().endswith(f"/{entry.within}"):
        return max(entry.within, given, key=len)
    return given
