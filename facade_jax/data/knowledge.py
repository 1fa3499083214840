"""What is known of each pixel, as bits: the classes that it may be, and if it may be hidden.

No source of labels knows everything, so each rules out what it can, and the rest is joined here.
"""

import functools
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facade_jax.data.example import HIDDEN, VISIBLE
from facade_jax.errors import FacadeError, check_choice
from facade_jax.imaging.image_files import open_image, write_image
from facade_jax.vocabulary import IGNORE

CLASSES = ("other", "wall", "window", "door", "balcony", "shop", "roof", "sky", "garage", "ground")
ANY_CLASS = (1 << len(CLASSES)) - 1
IN_VIEW, BEHIND = ANY_CLASS + 1, 2 * (ANY_CLASS + 1)
"""The pixel may show what its class says, and it may show something in front of a building."""
ANY_VIEW = IN_VIEW | BEHIND
UNKNOWN = ANY_CLASS | ANY_VIEW
_GROUPS = {
    "building": "wall window door balcony shop roof garage",
    "outside": "other sky ground",
}


def bits_of(names: str) -> int:
    """Of a union of classes, with spaces between them. `building` and `outside` are several."""
    words = [word for name in names.split() for word in _GROUPS.get(name, name).split()]
    for word in words:
        check_choice("a class", word, (*CLASSES, *_GROUPS))
    return sum(1 << CLASSES.index(word) for word in set(words))


def names_in(bits: int) -> tuple[str, ...]:
    return tuple(name for at, name in enumerate(CLASSES) if bits >> at & 1)


def seen(names: str) -> int:
    return bits_of(names) | IN_VIEW


BUILDING, OUTSIDE = bits_of("building"), bits_of("outside")
HIDDEN_BUILDING = BUILDING | BEHIND


def is_only(known: np.ndarray, classes: int) -> np.ndarray:
    """bool: where every other class is ruled out."""
    return known & (ANY_CLASS ^ classes) == 0


def narrowed(
    trusted: np.ndarray, hint: np.ndarray, in_conflict: np.ndarray | None = None
) -> np.ndarray:
    """What both allow. Where that is nothing, the trusted one holds, or else `in_conflict`."""
    both = trusted & hint
    agree = (both & ANY_CLASS > 0) & (both & ANY_VIEW > 0)
    return np.where(agree, both, trusted if in_conflict is None else in_conflict)


def likely(probabilities: np.ndarray, meanings: Sequence[int], confidence: float) -> np.ndarray:
    """uint16: the joined meanings of the fewest channels whose probability reaches `confidence`."""
    order = np.argsort(-probabilities, axis=-1)
    ranked = np.take_along_axis(probabilities, order, axis=-1)
    is_needed = ranked.cumsum(axis=-1) - ranked < confidence
    return np.bitwise_or.reduce(np.array(meanings, np.uint16)[order] * is_needed, axis=-1)


def widened(known: np.ndarray, radius: int) -> np.ndarray:
    """Each pixel may also be what any within `radius` may be, for edges that are not exact."""
    square = np.ones((2 * radius + 1,) * 2, np.uint8)
    planes = (cv2.dilate(known & (1 << bit), square) for bit in range(UNKNOWN.bit_length()))
    return functools.reduce(np.bitwise_or, planes)


def as_masks(known: np.ndarray, unions: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Labels, each the smallest class or union that holds all that may be, and the occlusion."""
    occlusion = np.array([IGNORE, VISIBLE, HIDDEN, IGNORE], np.uint8)
    return _labels_by_bits(unions).take(known & ANY_CLASS), occlusion.take(known >> len(CLASSES))


@functools.cache
def _labels_by_bits(unions: tuple[str, ...]) -> np.ndarray:
    table, meanings = np.full(ANY_CLASS + 1, IGNORE, np.uint8), map(bits_of, (*CLASSES, *unions))
    for label, bits in sorted(enumerate(meanings), key=lambda x: -x[1].bit_count()):
        table[is_only(np.arange(len(table)), bits)] = label
    table[0] = IGNORE
    return table


def write_known(path: Path, known: np.ndarray) -> None:
    write_image(path, Image.fromarray(known.astype(np.uint16)), optimize=True)


def read_known(name: str, data: bytes) -> np.ndarray:
    with open_image(Path(name), data) as image:
        known = np.asarray(image)
    if known.dtype != np.uint16 or known.max() > UNKNOWN or not (known & ANY_CLASS).all():
        raise FacadeError(f"{name}: not a mask that `facade-jax label` wrote")
    return known
