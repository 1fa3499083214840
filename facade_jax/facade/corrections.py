"""The corrections that the report saves, as types and as JSON.

A correction's boxes are in the frontal view on which it was drawn. Its `subject` says where that
view lies in the photo, so that they can be carried over to the view of a later parse.
"""

import datetime
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from facade_jax.errors import FacadeError
from facade_jax.facade.layout import Box, Facade
from facade_jax.files import expecting, read_json

FORMAT_VERSION, FILES = 1, "corrections*.json"
MOST_STOREYS, HEIGHTS = 200, (1, 1000)
LEAST_OVERLAP = 0.3
"""The IoU from which a wall of a later parse is the one that was corrected."""
_Pixel = Annotated[int, msgspec.Meta(ge=-(10**6), le=10**6)]
Sides = tuple[_Pixel, _Pixel, _Pixel, _Pixel]
"""Left, top, right and bottom."""


class Subject(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    key: str
    """Its photo's key in the folder's record, or the positions of a footprint's wall's ends."""
    parse: str
    """A checksum of what was found there."""
    frame: Annotated[tuple[float, ...], msgspec.Meta(min_length=9, max_length=9)]
    """The homography to the view: from shares of the photo's sides, from a ray, or from metres."""
    wall: Sides
    """As it was found."""


class Correction(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """All that was done to one facade. An empty one undoes those before it."""

    name: str
    """For people to read."""
    time: Annotated[datetime.datetime, msgspec.Meta(tz=True)]
    subject: Subject
    review: Literal["", "accepted", "rejected", "recheck"] = ""
    storeys: Annotated[int, msgspec.Meta(ge=1, le=MOST_STOREYS)] | None = None
    height: Annotated[float, msgspec.Meta(ge=HEIGHTS[0], le=HEIGHTS[1])] | None = None
    wall: Sides | None = None
    removed: tuple[Sides, ...] = ()
    """Boxes in which no window counts."""
    added: tuple[Sides, ...] = ()

    def __post_init__(self) -> None:
        boxes = self.subject.wall, self.wall or self.subject.wall, *self.removed, *self.added
        if any(left >= right or top >= bottom for left, top, right, bottom in boxes):
            raise ValueError("a box is left, top, right and bottom, and must have an area")
        frame = np.reshape(self.subject.frame, (3, 3))
        if not np.isfinite(frame).all() or np.linalg.matrix_rank(frame) < 3:
            raise ValueError("a frame must be finite, and have an inverse")

    @property
    def is_drawn(self) -> bool:
        return bool(self.wall or self.removed or self.added)

    @property
    def is_empty(self) -> bool:
        return not (self.is_drawn or self.review or self.storeys or self.height)


class _File(msgspec.Struct):
    corrections: list[Correction]


def read_corrections(folder: Path) -> list[Correction]:
    """Those of all its files, from the oldest. A browser numbers each further download."""
    found = []
    for path in sorted(folder.glob(FILES)):
        fields = read_json(path)
        with expecting("a file of corrections from the report", path):
            if (version := fields["format_version"]) > FORMAT_VERSION:
                raise FacadeError(f"{path}: format version {version} needs a newer facade-jax")
            found += msgspec.convert(fields, _File).corrections
    return sorted(dict.fromkeys(found), key=lambda correction: correction.time)


def subject_of(key: str, facade: Facade, size: Sequence[int] = (1, 1)) -> Subject:
    """`size` is the photo's width and height, so that a photo may be resized later."""
    frame = np.multiply(facade.from_photo, (*size, 1)).ravel()
    left, top, right, bottom = map(round, facade.wall)
    return Subject(
        key, checksum(facade), tuple(float(f"{x:.7g}") for x in frame), (left, top, right, bottom)
    )


def checksum(facade: Facade) -> str:
    boxes = [*facade.wall, *(side for element in facade.elements for side in element.box)]
    numbers = np.array([facade.width, facade.height, *vars(facade.areas).values(), *boxes], "<f8")
    return f"{zlib.crc32(numbers.tobytes()):08x}"


def assigned(
    corrections: Sequence[Correction], subjects: Sequence[Subject]
) -> tuple[dict[int, Correction], list[Correction]]:
    """Each subject's last correction, in its own view; and those that fit none of them."""
    fitting, strays = {}, []
    for correction in corrections:
        overlaps = [_overlap(correction.subject, subject) for subject in subjects]
        if max(overlaps, default=0) >= LEAST_OVERLAP:
            at = int(np.argmax(overlaps))
            fitting[at] = _carried(correction, subjects[at])
        else:
            strays.append(correction)
    return fitting, strays


def _overlap(old: Subject, new: Subject) -> float:
    if old.parse == new.parse:
        return 2
    if not (sides := _moved(old.wall, old, new)):
        return 0
    own, other = Box(*sides), Box(*new.wall)
    shared = np.prod((np.minimum(own[2:], other[2:]) - np.maximum(own[:2], other[:2])).clip(0))
    return float(shared / (own.width * own.height + other.width * other.height - shared))


def _carried(correction: Correction, new: Subject) -> Correction:
    """Nobody has yet accepted the figures of a new parse."""
    if (old := correction.subject).parse == new.parse:
        return msgspec.structs.replace(correction, subject=new)
    wall = None
    if correction.wall and (moved := _moved(correction.wall, old, new)):
        each = zip(correction.wall, old.wall, moved, new.wall, strict=True)
        left, top, right, bottom = (x if given != was else now for given, was, x, now in each)
        wall = (left, top, right, bottom) if left < right and top < bottom else None
    removed, added = (
        tuple(filter(None, (_moved(box, old, new) for box in boxes)))
        for boxes in (correction.removed, correction.added)
    )
    review = "recheck" if correction.review == "accepted" else correction.review
    return msgspec.structs.replace(
        correction, subject=new, review=review, wall=wall, removed=removed, added=added
    )


def _moved(box: Sides, old: Subject, new: Subject) -> Sides | None:
    """The box in the new view, by the middles of its sides. None if it does not face that way."""
    (left, top, right, bottom), frames = box, np.reshape([old.frame, new.frame], (2, 3, 3))
    x, y = (left + right) / 2, (top + bottom) / 2
    middles = np.array([(left, y, 1), (x, top, 1), (right, y, 1), (x, bottom, 1)])
    mapped = middles @ (frames[1] @ np.linalg.inv(frames[0])).T
    if not (mapped[:, 2] > 0).all():
        return None
    sides = (mapped[range(4), [0, 1, 0, 1]] / mapped[:, 2]).clip(-(10**6), 10**6)
    left, top, right, bottom = map(round, sides.tolist())
    return (left, top, right, bottom) if left < right and top < bottom else None
