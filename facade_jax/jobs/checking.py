"""Applying the report's corrections to a survey's saved layouts, with no model."""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from facade_jax.errors import name_some
from facade_jax.export.checked_labels import checked_shapes
from facade_jax.export.report.details import read_details
from facade_jax.export.report.page import Corrections
from facade_jax.facade.correcting import check_of, redrawn
from facade_jax.facade.corrections import Correction, Subject, assigned, subject_of
from facade_jax.facade.layout import Layout, read_layout
from facade_jax.facade.placement import Placement
from facade_jax.files import digest_of, expecting, read_json, write_json
from facade_jax.imaging.results import CHECKED_LABELS, Entry
from facade_jax.jobs.runner import Drafts
from facade_jax.jobs.runner.plan import way_to
from facade_jax.jobs.runner.record import LABELME, Record
from facade_jax.progress import say, warn

LAYOUT, DETAILS = "photos/{}.layout.json", "photos/{}.report.js"
CHECKED_LAYOUT = "checked/layouts/{}.layout.json"


class Checked(NamedTuple):
    """One photo, before and after its corrections."""

    found: Layout
    layout: Layout
    subjects: list[Subject]
    corrections: dict[int, Correction]
    """By the facade's index."""


class Desk:
    """Hands out the corrections by their key, and keeps track of those that found no place."""

    def __init__(self, corrections: Sequence[Correction]) -> None:
        self._read, self.waiting = corrections, defaultdict[str, list[Correction]](list)
        for correction in corrections:
            self.waiting[correction.subject.key].append(correction)
        self._applied = 0

    def rekey(self, old: str, new: str) -> None:
        both = self.waiting.pop(old, []) + self.waiting.pop(new, [])
        self.waiting[new] = sorted(both, key=lambda correction: correction.time)

    def take(self, key: str, subjects: Sequence[Subject]) -> dict[int, Correction]:
        fitting, strays = assigned(self.waiting.pop(key, ()), subjects)
        if strays:
            self.waiting[key] = strays
        self._applied += sum(not x.is_empty for x in fitting.values())
        return fitting

    def give_back(self, correction: Correction) -> None:
        self.waiting[correction.subject.key].append(correction)
        self._applied -= 1

    def close(self) -> Corrections:
        strays = itertools.chain.from_iterable(self.waiting.values())
        last = list({(x.subject.key, x.subject.parse): x for x in strays}.values())
        if self._applied:
            say(f"Rows that were checked or corrected in the report: {self._applied}")
        if names := [x.name for x in last if not x.is_empty]:
            warn(f"Corrections that fit no facade here, and stay in their file: {name_some(names)}")
        return Corrections(self._read, last)


def give_keys(record: Record, entries: Iterable[Entry]) -> None:
    """A key comes from the photo's first contents, so it also fits another survey of that photo."""
    taken = {entry.key for entry in record.entries.values()}
    for entry in (x for x in entries if not x.key):
        start = (entry.digest or digest_of(record.path(entry, LAYOUT)))[:12]
        keys = itertools.chain([start], (f"{start}-{n}" for n in itertools.count(2)))
        entry.key = next(key for key in keys if key not in taken)
        taken.add(entry.key)
        record.save(entry)


def checked(record: Record, entry: Entry, desk: Desk) -> Checked:
    found = read_layout(record.path(entry, LAYOUT))
    size = (found.width, found.height) if found.projection == "perspective" else (1, 1)
    subjects = [subject_of(entry.key, facade, size) for facade in found.facades]
    corrections, facades = desk.take(entry.key, subjects), list(found.facades)
    path, is_drawn = record.path(entry, DETAILS), any(x.is_drawn for x in corrections.values())
    details = {x.parse: x for x in read_details(path)} if is_drawn and path.exists() else {}
    for at, correction in list(corrections.items()):
        facade, own = facades[at], details.get(correction.subject.parse)
        if correction.is_drawn and own:
            to_photo = Placement(facade, own.sphere).to_photo
            facade = redrawn(facade, own.cells, correction, to_photo)
        elif correction.is_drawn:
            warn(f"{correction.name}: its pixels are not saved; survey its photo again")
            desk.give_back(corrections.pop(at))
            continue
        check = check_of(correction, facade.check.corrected)
        facades[at] = dataclasses.replace(facade, check=check)
    return Checked(found, dataclasses.replace(found, facades=facades), subjects, corrections)


def write_checked(
    record: Record, entry: Entry, photo: Checked, classes: Sequence[str], drafts: Drafts
) -> None:
    """Its corrected layout for `reconstruct`, and its labels for training."""
    found, layout, labelme = photo.found, photo.layout, record.path(entry, LABELME)
    if layout != found:
        layout.write(drafts.folder / entry.file(CHECKED_LAYOUT))
    is_wanted = any(facade.check.is_vouched_for for facade in layout.facades)
    if is_wanted and layout.projection == "perspective" and labelme.exists():
        document, name = read_json(labelme), entry.file(CHECKED_LABELS + "{}.json")
        with expecting("a LabelMe annotation", labelme):
            shapes = checked_shapes(
                document["shapes"], found.facades, layout.facades, photo.corrections, classes
            )
        way = way_to(record.place(entry), (record.folder / name).parent)
        changes = {"shapes": shapes, "imagePath": way, "imageData": None}
        write_json(drafts.folder / name, document | changes, indent=None)


def checked_layout(path: Path) -> Path:
    """Of a survey's layout: its corrected form if it has one, or else itself."""
    whole = path.absolute()
    for photos in (x for x in whole.parents if x.name == "photos"):
        if (
            own := photos.parent / Path(CHECKED_LAYOUT).parent / whole.relative_to(photos)
        ).exists():
            return own
    return path
