"""The public photos that are kept for scoring, and so must never be labelled or trained on."""

import re
from collections.abc import Collection
from itertools import filterfalse
from pathlib import Path

_FIFTH = r"\d*[05]"
_HELD_OUT = re.compile(
    rf"/[^/]*etrims[^/]*/|/(stanford/images|unlabelled/(houses|glass|structures))/{_FIFTH}\.\w+$",
    re.IGNORECASE,
)


def parts_by_number(stems: Collection[str]) -> dict[str, tuple[str, ...]]:
    """For a set that publishes no split: the photos whose number divides by 5 are its test."""
    is_test = re.compile(f"{_FIFTH}$").search
    return {"train": tuple(filterfalse(is_test, stems)), "test": tuple(filter(is_test, stems))}


def is_held_out(photo: Path) -> bool:
    """By its whole path, so that it makes no difference from which folder, or link, it is seen."""
    paths = photo.absolute(), photo.resolve()
    return any(_HELD_OUT.search(path.as_posix()) or _is_in_spb_test(path) for path in paths)


def _is_in_spb_test(photo: Path) -> bool:
    """Many of its test photos are in its training folder too, under the same name."""
    return photo.match("spb/images/*/*") and (photo.parents[1] / "test" / photo.name).exists()
