"""Writing to an output folder, and to its record, so that no kill or rerun loses anything."""

import hashlib
import itertools
import json
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from facade_jax.errors import FacadeError
from facade_jax.files import digest_of, write_bytes
from facade_jax.imaging.results import FORMAT_VERSION, RECORD, Entry, read_record
from facade_jax.progress import warn

EARLIER = "earlier"
"""The subfolder for results that are no longer current, and that could not be made again."""
UNKNOWN, EDITED = "unknown", "edited"
"""In place of the digest of a file from before there were records."""
LABELME = "labelme/{}.json"
ELSEWHERE = "choose another output folder"


class Drafts(NamedTuple):
    """A hidden copy of the output folder, where files are written before all take their places."""

    folder: Path
    name: str

    def __call__(self, pattern: str) -> Path:
        return self.folder / pattern.replace("{}", self.name)

    def written(self, patterns: Sequence[str]) -> dict[str, Path]:
        """By pattern, where each starts as one of `patterns` does, up to the name."""
        starts = {x[: x.index("{}") + 2]: None for x in patterns}
        files = {}
        for path in sorted(x for x in self.folder.rglob("*") if x.is_file()):
            file = path.relative_to(self.folder).as_posix()
            for start in starts:
                if file.startswith(named := start.replace("{}", self.name)):
                    file = start + file.removeprefix(named)
                    break
            files[file] = path
        return files


class Record:
    """Several threads may use one, and several processes their own, each on other entries."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.entries = folder, dict[str, Entry]()
        self.real_folder, self.private = folder.resolve(), folder / RECORD.parent
        self.has_shelved = False
        self._threads, self._processes = threading.RLock(), FileLock(self.private / "lock")

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._threads, self._processes:
            yield

    def read(self) -> None:
        with self.locked():
            self.entries = read_record(self.folder)
            for entry in [x for x in self.entries.values() if x.moving_from]:
                self._finish_moving(entry)

    def rewrite(self) -> None:
        """Leaves a line for each entry. Call it under the lock under which they were read."""
        write_bytes(self.folder / RECORD, b"".join(map(_line, self.entries.values())))

    def save(self, entry: Entry) -> None:
        with self.locked(), (self.folder / RECORD).open("ab") as file:
            self.entries[entry.id] = entry
            file.write(_line(entry))

    def path(self, entry: Entry, pattern: str) -> Path:
        return self.folder / entry.file(pattern)

    def place(self, entry: Entry) -> Path:
        """The real path at which its photo was last seen."""
        return entry.photo_from(self.real_folder)

    def has_edits(self, entry: Entry) -> bool:
        return any(self.is_edited(entry, pattern) for pattern in entry.files)

    def is_edited(self, entry: Entry, pattern: str) -> bool:
        path, own = self.path(entry, pattern), entry.files.get(pattern, UNKNOWN)
        ours = own, entry.replaced.get(pattern)
        return own != UNKNOWN and path.exists() and digest_of(path) not in ours

    def check_free(self, entry: Entry, patterns: Iterable[str]) -> None:
        for path in (self.path(entry, x) for x in patterns if x not in entry.files):
            if os.path.lexists(path):
                fault = f"exists, and is not an earlier result of {entry.job}"
                raise FacadeError(f"{path}: {fault}; {ELSEWHERE}")

    @contextmanager
    def drafting(self, name: str) -> Iterator[Drafts]:
        (parent := self.private / "drafts").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent) as folder:
            yield Drafts(Path(folder), name)

    def commit(
        self,
        entry: Entry,
        drafts: Mapping[str, Path],
        edit_stays: Callable[[str, Collection[str]], bool],
        whole: bool,
        sources: Collection[str] = (),
    ) -> None:
        """Puts the drafts in place, and leaves the entry unfinished for the caller to save.

        An edited file stays if `edit_stays(pattern, the files that come out as before)`,
        and is otherwise set aside. If the drafts are the `whole` result, its other files go.
        The edited files that are their `sources` are left as they are, and still count as edited.
        """
        new = {x: digest_of(path) for x, path in drafts.items() if x not in sources}
        with self.locked():
            self.check_free(entry, new)
            stale = [x for x in entry.files if whole and x not in new and x not in sources]
            paths = {x: self.path(entry, x) for x in (*new, *stale)}
            present = {x: digest_of(path) for x, path in paths.items() if path.exists()}
            as_before = {x for x in new if new[x] in (entry.files.get(x), present.get(x))}
            ours, staying = {}, set()
            for pattern, found in present.items():
                recorded = entry.files[pattern]
                if found in (recorded, entry.replaced.get(pattern), new.get(pattern)):
                    ours[pattern] = found
                elif recorded != UNKNOWN and pattern in new and edit_stays(pattern, as_before):
                    staying.add(pattern)
                    warn(f"Kept your edited {paths[pattern]}; delete it to get a new one")
                else:
                    self._set_aside(entry, pattern)
            # Recorded first, so that a kill leaves each file known for ours, old or new.
            entry.settings, entry.files, entry.replaced = None, entry.files | new, ours
            self.save(entry)
            for pattern in new.keys() - staying:
                _move(drafts[pattern], paths[pattern])
            for pattern in stale:
                paths[pattern].unlink(missing_ok=True)
                del entry.files[pattern]
            entry.replaced = {}

    def amend(self, entry: Entry, pattern: str, content: bytes) -> None:
        """Changes one file, which counts as edited afterwards only if it did before."""
        path = self.path(entry, pattern)
        if (found := digest_of(path)) in (entry.files[pattern], entry.replaced.get(pattern)):
            entry.files[pattern] = hashlib.sha256(content).hexdigest()
            entry.replaced = {pattern: found}
            self.save(entry)
        write_bytes(path, content)

    def _set_aside(self, entry: Entry, pattern: str) -> None:
        """An edited file is renamed where it is. One that may hold an edit goes to EARLIER."""
        path, is_edited = self.path(entry, pattern), entry.files[pattern] != UNKNOWN
        place = Path("" if is_edited else _shelf_of(entry), entry.file(pattern))
        marks = (f".edited{n}" if is_edited or n > 1 else "" for n in itertools.count(1))
        options = (place.with_stem(path.stem + mark) for mark in marks)
        free = next(x for x in options if not os.path.lexists(self.folder / x))
        entry.set_aside.append(free.as_posix())
        self.save(entry)
        _move(path, self.folder / free)
        if is_edited:
            warn(f"{path} had been edited, and is kept as {free.name}")
        else:
            self.has_shelved = True

    def shelve(self, entry: Entry) -> None:
        self.move(entry, _shelf_of(entry), entry.name)

    def move(self, entry: Entry, shelf: str, name: str) -> None:
        entry.moving_from, entry.shelf, entry.name = [entry.shelf, entry.name], shelf, name
        self.save(entry)
        self._finish_moving(entry)

    def _finish_moving(self, entry: Entry) -> None:
        shelf, name = entry.moving_from or ("", "")
        for pattern in entry.files:
            old = self.folder / (shelf + pattern.replace("{}", name))
            if old.exists() and not os.path.lexists(self.path(entry, pattern)):
                _move(old, self.path(entry, pattern))
                if shelf:
                    with suppress(OSError):
                        os.removedirs(old.parent)
        entry.moving_from = None
        self.save(entry)


def _shelf_of(entry: Entry) -> str:
    return f"{EARLIER}/{entry.id}/"


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.replace(target)
    except OSError:  # A linked subfolder may be on another disk.
        shutil.move(source, target)


def _line(entry: Entry) -> bytes:
    """It starts with its line break, in case a kill has cut the line before."""
    return b"\n" + json.dumps({"format_version": FORMAT_VERSION} | vars(entry)).encode()
