"""Buildings that are outlined as a whole, also where something stands in front of them.

One JSON file gives each photo's `size`, its `storeys` and its `shapes`. A shape is a label and
then x and y of its corners, and covers those before it.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from facade_jax.data.datasets.polygons import Outline, paint
from facade_jax.data.knowledge import HIDDEN_BUILDING, OUTSIDE, UNKNOWN, is_only, seen
from facade_jax.errors import naming
from facade_jax.files import expecting, read_json

_SPECIAL = {"hidden": HIDDEN_BUILDING, "unknown": UNKNOWN}


class Drawing(NamedTuple):
    size: tuple[int, int]
    """The photo's width and height."""
    storeys: int | None
    shapes: list[Outline]
    """Their labels are bits of knowledge."""

    def known(self, shape: tuple[int, ...]) -> np.ndarray:
        """uint16, at any size. A `hidden` shape counts only where it covers an earlier one."""
        known = np.full(shape[:2], seen("outside"), np.uint16)
        for bits, points in self.shapes:
            inside = paint([Outline(1, points / self.size * shape[1::-1])], shape, 0).view(bool)
            if bits == HIDDEN_BUILDING:
                inside &= ~is_only(known, OUTSIDE) & (known != UNKNOWN)
            known[inside] = bits
        return known


def read_drawings(path: Path) -> dict[str, Drawing]:
    """By each photo's path from the folder of datasets."""

    def outline(label: str, corners: list[float]) -> Outline:
        return Outline(_SPECIAL.get(label) or seen(label), np.array(corners, float).reshape(-1, 2))

    photos = read_json(path)
    with expecting("a file of drawn buildings", path), naming(path):
        return {
            name: Drawing(
                (int(own["size"][0]), int(own["size"][1])),
                own.get("storeys"),
                [outline(*shape) for shape in own["shapes"]],
            )
            for name, own in photos.items()
        }
