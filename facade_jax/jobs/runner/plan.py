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
from facade_jax.jobs.runner.record import Record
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
    places = {photo: real_path(photo) for photo in inputs.within}
    given = set(places.values())
    _forget_deleted(record, given)
    earlier = [x for x in record.entries.values() if x.job == job.name and x.id != job.name]
    known = entries_of(places, earlier, record, job.likeness)
    gone = _gone(record, earlier, known.values(), given, followed)

    within, renamed = dict(inputs.within), {}
    for photo, entry in known.items():
        has_same_name = places[photo].as_posix().endswith(f"/{entry.within}")
        if has_same_name:  # Given again by itself, it keeps the subfolders by which it was known.
            within[photo] = max(entry.within, within[photo], key=len)
        if entry.shelf or not has_same_name:
            renamed[photo] = entry
    leaving = {x.id: x for x in (*gone, *renamed.values())}
    unnamed = {x: path for x, path in within.items() if x not in known or x in renamed}
    staying = [x for x in earlier if x.id not in leaving]
    names = result_names(unnamed, job.files, _taken(record, job, staying, given))
    entries = _new_entries(record, job, names, leaving) | known

    record.rewrite()
    # Renamed photos go by way of EARLIER too, since two may have swapped their names.
    for entry in (x for x in leaving.values() if not x.shelf):
        record.shelve(entry)
    for photo, entry in entries.items():
        entry.photo, entry.within = way_to(photo, record.folder), within[photo]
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
    for entry in list(record.entries.values()):
        if entry.files or entry.set_aside:
            files = (*map(entry.file, entry.files), *entry.set_aside)
            matters = any(os.path.lexists(record.folder / file) for file in files)
        else:
            place = record.place(entry)
            matters = place in places or bool(entry.fault and place.exists())
        if not matters:
            del record.entries[entry.id]


def _gone(
    record: Record,
    earlier: list[Entry],
    known: Collection[Entry],
    given: set[Path],
    followed: Collection[Path],
) -> list[Entry]:
    """Those whose photo was replaced, has left a followed folder, or is there as a copy."""

    def root_of(entry: Entry) -> Path:
        return Path(*record.place(entry).parts[: -len(Path(entry.within).parts)])

    ids = {x.id for x in known}
    others = [x for x in earlier if x.id not in ids and not x.shelf]
    # A folder that half its photos have left for a followed one has itself been renamed.
    moved, left = Counter(map(root_of, known)), Counter(map(root_of, others))
    renamed = {x for x in left if followed and moved[x] >= left[x] and not x.exists()}
    roots = {x.resolve() for x in followed} | renamed
    digests = {x.digest for x in known if followed and x.digest}
    return [
        entry
        for entry in others
        if (place := record.place(entry)) in given
        or not roots.isdisjoint(place.parents)
        or (entry.digest in digests and not place.exists())
    ]


def _taken(record: Record, job: Job, staying: list[Entry], given: set[Path]) -> list[str]:
    """The files that no new result may be named as: other photos' results, and the photos."""
    folder = record.real_folder
    photos = [os.path.relpath(x, folder) for x in given if x.is_relative_to(folder)]
    return [job.classes_file, *photos, *(x.file(file) for x in staying for file in job.files)]


def _new_entries(
    record: Record, job: Job, names: Mapping[Path, str], leaving: Collection[str]
) -> dict[Path, Entry]:
    """Refuses a file in their way, unless its entry is `leaving` or it is from before records."""
    owners = {x.file(pattern): x.id for x in record.entries.values() for pattern in x.files}
    entries = {photo: new_entry(job.name, name) for photo, name in names.items()}
    for entry in entries.values():
        if owners.keys().isdisjoint(map(entry.file, job.files)):
            adopt(record, entry, job.files)
        record.check_free(entry, (x for x in job.files if owners.get(entry.file(x)) not in leaving))
    return entries
