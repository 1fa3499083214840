"""The file-to-file task, in the parts that every side shares."""

import itertools
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.peers.cases import Case
from benchmarks.peers.sides import Work
from facade_jax.data.synthesis import CLASSES
from facade_jax.files import write_json
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.masks.files import write_mask
from facade_jax.imaging.pictures import overlay, write_picture
from facade_jax.lafr import Revision

PHOTO = "photo.jpg"


def tile_corners(case: Case, size: tuple[int, ...] | None = None) -> list[tuple[int, ...]]:
    """The top and left of each tile on the photo. The last of a line is flush with the edge."""
    step, size = int(case.side * case.stride), size or case.photo
    starts = ([*range(0, length - case.side, step), length - case.side] for length in size)
    return list(itertools.product(*starts))


def file_to_file(parse: Callable[[np.ndarray], Revision], case: Case, folder: Path) -> Work:
    """Decodes the photo, parses it, and writes its mask, overlay and elements."""

    def run(limit: int | None = None) -> Revision:
        photo = np.ascontiguousarray(read_photo(folder / PHOTO)[:limit, :limit])
        revision = parse(photo)
        write_mask(folder / "mask.png", revision.labels, CLASSES)
        write_picture(folder / "overlay.jpg", overlay(photo, revision.labels, CLASSES))
        write_json(folder / "elements.json", [e.as_dict() for e in revision.elements], indent=None)
        return revision

    return Work(run, lambda revision: revision.labels, warm_up=lambda: run(limit=case.side))
