"""Knowing a photo again, after it or its folder was renamed, copied or retouched."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from facade_jax.errors import FacadeError
from facade_jax.imaging.duplicates import bits_apart, look_alikes, mark_of
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.results import Entry
from facade_jax.jobs.runner.record import Record, digest_of
from facade_jax.progress import progress_bar

RETOUCHED = 64
"""Of a mark's 256 bits, fewer change if a photo is retouched. Another photo changes half."""


def entries_of(
    places: Mapping[Path, Path], entries: Collection[Entry], record: Record, likeness: str
) -> dict[Path, Entry]:
    """The entry of each photo that has one. `places` are the photos' real paths.

    A photo is known by its bytes, or else by its place. If the results include a `likeness` of
    it, that tells another picture in its place from a retouched one.
    """
    folder = record.folder.resolve()
    by_place = {x.photo_from(folder): x for x in entries if x.photo and not x.shelf}
    at_home = {photo: by_place[place] for photo, place in places.items() if place in by_place}
    found = {photo: x for photo, x in at_home.items() if (x.size, x.modified) == state_of(photo)}

    def loose() -> list[Entry]:
        """A photo that is still in its own place has only been copied."""
        taken, given = {x.id for x in found.values()}, set(places.values())
        others = ((x, x.photo_from(folder)) for x in entries if x.id not in taken)
        return [x for x, at in others if x.shelf or at in given or _has_left(x, at)]

    found |= _by_digest([x for x in places if x not in found], loose(), at_home)
    taken = {x.id for x in found.values()}
    stayed = {photo: x for photo, x in at_home.items() if photo not in found and x.id not in taken}
    for photo in _looking_at(stayed):
        old = _mark(record.path(stayed[photo], likeness)) if likeness else None
        if not (old and (new := _mark(photo))) or bits_apart(old, new) < RETOUCHED:
            found[photo] = stayed[photo]

    # Entries from before there were records have no digest.
    old_marks = {
        x.id: _mark(record.path(x, likeness)) for x in loose() if likeness and not x.digest
    }
    if marks := {key: mark for key, mark in old_marks.items() if mark}:
        new_marks = {x: mark for x in _looking_at(places.keys() - found) if (mark := _mark(x))}
        found |= {x: record.entries[key] for key, x in dict(look_alikes(marks, new_marks)).items()}

    # Of a photo's two entries, as when its original has gone, the corrected one stays.
    photo_of = {x.digest or x.photo: photo for photo, x in found.items()}
    for entry in (x for x in loose() if not x.shelf and (x.digest or x.photo) in photo_of):
        if record.has_edits(entry) and not record.has_edits(
            found[photo := photo_of[entry.digest or entry.photo]]
        ):
            found[photo] = entry
    return found


def _has_left(entry: Entry, place: Path) -> bool:
    return state_of(place)[0] != entry.size if entry.digest else not place.is_file()


def _by_digest(
    photos: Iterable[Path], entries: Iterable[Entry], at_home: Mapping[Path, Entry]
) -> dict[Path, Entry]:
    by_digest, sizes, found = defaultdict[str, dict[str, Entry]](dict), set(), {}
    for entry in entries:
        by_digest[entry.digest][entry.id] = entry
        sizes.add(entry.size)
    doubtful = [photo for photo in photos if sizes and state_of(photo)[0] in sizes]
    for photo in _looking_at(sorted(doubtful, key=lambda photo: photo not in at_home)):
        if twins := by_digest.get(digest_of(photo)):
            own = at_home[photo].id if photo in at_home else ""
            namesakes = (key for key, x in twins.items() if Path(x.photo).name == photo.name)
            found[photo] = twins.pop(own if own in twins else next(namesakes, min(twins)))
    return found


def _looking_at(photos: Collection[Path]) -> Iterable[Path]:
    with progress_bar("recognising", len(photos), "photo") as bar:
        for photo in photos:
            yield photo
            bar.update()


def _mark(path: Path) -> bytes | None:
    with suppress(FacadeError):
        return mark_of(read_photo(path))
    return None


def state_of(path: Path) -> tuple[int, int]:
    """Its size, and when it was last changed."""
    try:
        status = path.stat()
    except OSError:
        return -2, 0
    return status.st_size, status.st_mtime_ns
