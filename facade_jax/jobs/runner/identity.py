"""Knowing a photo again, by its place or by its bytes, after it or its folder was renamed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from facade_jax.imaging.results import Entry
from facade_jax.jobs.runner.record import EDITED, digest_of
from facade_jax.progress import progress_bar


def entries_of(
    places: Mapping[Path, Path], entries: Iterable[Entry], folder: Path
) -> dict[Path, Entry]:
    """The entry of each photo that has one. `places` are their real paths, as is `folder`."""
    # Of two entries for one photo, which old surveys may hold, the corrected one comes last.
    entries = sorted(entries, key=lambda entry: EDITED in entry.files.values())
    by_place = {x.photo_from(folder): x for x in entries if x.photo and not x.shelf}
    at_home = {photo: by_place[place] for photo, place in places.items() if place in by_place}
    states = {photo: state_of(photo) for photo in places} if entries else {}
    found = {photo: x for photo, x in at_home.items() if (x.size, x.modified) == states[photo]}

    # A photo that is still in its own place has only been copied.
    taken, given = {x.id for x in found.values()}, set(places.values())
    loose, sizes = defaultdict[str, dict[str, Entry]](dict), set()
    for entry in (x for x in entries if x.digest and x.id not in taken):
        place = entry.photo_from(folder)
        if entry.shelf or place in given or state_of(place)[0] != entry.size:
            loose[entry.digest][entry.id] = entry
            sizes.add(entry.size)
    doubtful = [photo for photo in states if photo not in found and states[photo][0] in sizes]
    with progress_bar("recognising", len(doubtful), "photo") as bar:
        for photo in sorted(doubtful, key=lambda photo: photo not in at_home):
            if twins := loose.get(digest_of(photo)):
                own = at_home[photo].id if photo in at_home else ""
                namesakes = (key for key, x in twins.items() if Path(x.photo).name == photo.name)
                found[photo] = twins.pop(own if own in twins else next(namesakes, min(twins)))
            bar.update()

    taken = {x.id for x in found.values()}
    return {photo: x for photo, x in at_home.items() if x.id not in taken} | found


def state_of(path: Path) -> tuple[int, int]:
    """Its size, and when it was last changed."""
    try:
        status = path.stat()
    except OSError:
        return -2, 0
    return status.st_size, status.st_mtime_ns
