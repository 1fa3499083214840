"""What a user has changed in a photo's labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from facade_jax.lafr import Detection
from facade_jax.vocabulary import role_of

type Outline = tuple[str, np.ndarray]
"""A class's name, and a polygon."""


class Edit(NamedTuple):
    """In the photo's pixels. An element that was moved is both removed and added."""

    labels: np.ndarray
    """The photo's labels as they now are."""
    repainted: np.ndarray
    """bool: where the user has said what is there."""
    hidden: np.ndarray
    """bool: where the user has drawn something before the facade."""
    removed: list[Outline]
    added: list[Detection]

    @property
    def extent(self) -> tuple[int, int]:
        """How many elements it changes, and how many pixels."""
        return len(self.removed) + len(self.added), int(
            np.count_nonzero(self.repainted | self.hidden)
        )

    @property
    def is_empty(self) -> bool:
        return not any(self.extent)


def met_by(others: Sequence[Outline], outlines: Sequence[Outline]) -> set[int]:
    """The places of the outlines that stand for the same element as one of the others does.

    Two such have the same role, and share over half of the smaller one.
    """
    own, theirs = _areas(outlines), _areas(others)
    pairs = shapely.STRtree(theirs).query(own, "intersects").T.tolist()
    return {
        at
        for at, other in pairs
        if role_of(outlines[at][0]) == role_of(others[other][0])
        and 2 * own[at].intersection(theirs[other]).area > min(own[at].area, theirs[other].area)
    }


def _areas(outlines: Sequence[Outline]) -> np.ndarray:
    polygons = [shapely.Polygon(points if len(points) > 2 else None) for _, points in outlines]
    return shapely.make_valid(np.array(polygons, object))
