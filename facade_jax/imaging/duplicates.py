"""Knowing one photo in two files, also after it was resized or compressed."""

import filecmp
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import cv2
import numpy as np

from facade_jax.imaging.scaling import resize

BANDS = 16
"""Two marks that differ in fewer bits than this are of one photo, and must share a whole band."""


def mark_of(photo: np.ndarray) -> bytes:
    """256 bits that survive resizing and compression: the signs of its coarsest waves."""
    grey = cv2.cvtColor(resize(photo, (64, 64)), cv2.COLOR_RGB2GRAY)
    return np.packbits(cv2.dct(grey.astype(np.float32))[:16, :16] > 0).tobytes()


def bits_apart(first: bytes, second: bytes) -> int:
    return (int.from_bytes(first) ^ int.from_bytes(second)).bit_count()


def look_alikes[First, Second](
    first: Mapping[First, bytes], second: Mapping[Second, bytes]
) -> Iterator[tuple[First, Second]]:
    """Each name of the second with one of the first whose mark is nearly the same."""
    by_band = defaultdict(list)
    for known, mark in first.items():
        for band in range(BANDS):
            by_band[band, mark[band::BANDS]].append(known)
    for name, mark in second.items():
        near = (x for band in range(BANDS) for x in by_band.get((band, mark[band::BANDS]), ()))
        if twin := next((x for x in near if bits_apart(mark, first[x]) < BANDS), None):
            yield twin, name


def same_files(first: list[Path], second: list[Path]) -> Iterator[tuple[Path, Path]]:
    """Only files of one length and one middle are read whole, so it is quick."""

    def middle(path: Path, size: int) -> bytes:
        with path.open("rb") as file:
            file.seek(size // 2)
            return file.read(64)

    sizes = {path.stat().st_size for path in second}
    known = {(n, middle(x, n)): x for x in first if (n := x.stat().st_size) in sizes}
    for path in second:
        twin = known.get((size := path.stat().st_size, middle(path, size)))
        if twin and filecmp.cmp(twin, path, shallow=False):
            yield twin, path
