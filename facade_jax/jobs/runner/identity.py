"""Knowing a photo again, after it or its folder was renamed, copied or retouched."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from facade_jax.errors import FacadeError
from facade_jax.files import digest_of
from facade_jax.imaging.duplicates import bits_apart, look_alikes, mark_of
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.results import Entry
from facade_jax.jobs.runner.record import Record
from facade_jax.progress import tracked

RETOUCHED = 64
"""Of a mark's 256 bits, fewer change if a photo is retouched. Another photo changes half."""


def entries_of(
    places: Mapping[Path, Path], entries: Collection[Entry], record: Record, likeness: str
) -> dict[Path, Entry]:
    """The entry of each photo that has one. `places` are the photos' real paths.

    A photo is known by its bytes, or else by its place. If the results include a `likeness` of
    it, that tells another picture in its place from a retouched one.
    """
    given = set(places.values())
    by_place = {record.place(x): x for x in entries if x.photo and not x.shelf}
    at_home = {photo: by_place[place] for photo, place in places.items() if place in by_place}
    found = {photo: x for photo, x in at_home.items() if (x.size, x.modified) == state_of(photo)}

    def loose() -> list[Entry]:
        """A photo that is still in its own place has only been copied."""
        taken = {x.id for x in found.values()}
        others = ((x, record.place(x)) for x in entries if x.id not in taken)
        return [x for x, at in others if x.shelf or at in given or _has_left(x, at)]

    found |= _by_digest([x for x in places if x not in found], loose(), at_home)
    taken = {x.id for x in found.values()}
    stayed = {photo: x for photo, x in at_home.items() if photo not in found and x.id not in taken}
    for photo in tracked("recognising", stayed):
        if not (likeness and _differ(record.path(stayed[photo], likeness), photo)):
            found[photo] = stayed[photo]
    if likeness:  # Entries from before there were records have no digest.
        copies = {x.id: record.path(x, likeness) for x in loose() if not x.digest}
        found |= {x: record.entries[key] for key, x in _by_look(copies, places.keys() - found)}

    # Of a photo's two entries, as when its original has gone, the corrected one stays.
    photo_of = {x.digest or x.photo: photo for photo, x in found.items()}
    for entry in (x for x in loose() if not x.shelf):
        twin = photo_of.get(entry.digest or entry.photo)
        if twin and record.has_edits(entry) and not record.has_edits(found[twin]):
            found[twin] = entry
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
    for photo in tracked("recognising", sorted(doubtful, key=lambda photo: photo not in at_home)):
        if twins := by_digest.get(digest_of(photo)):
            own = at_home[photo].id if photo in at_home else ""
            namesakes = (key for key, x in twins.items() if Path(x.photo).name == photo.name)
            found[photo] = twins.pop(own if own in twins else next(namesakes, min(twins)))
    return found


def _by_look(copies: Mapping[str, Path], photos: Collection[Path]) -> Iterable[tuple[str, Path]]:
    """The key of each small copy that looks like one of the photos, with that photo."""
    if not (old := {key: mark for key, path in copies.items() if (mark := _mark(path))}):
        return ()
    new = {x: mark for x in tracked("recognising", photos) if (mark := _mark(x))}
    return dict(look_alikes(old, new)).items()


def _differ(copy: Path, photo: Path) -> bool:
    """Whether both can be read, and are further apart than retouching takes them."""
    old = _mark(copy)
    new = old and _mark(photo)
    return bool(old and new and bits_apart(old, new) >= RETOUCHED)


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
