"""Whether a plant, a car or a fence hides a building, judged by what lies round it."""

import numpy as np

from facade_jax.data.knowledge import HIDDEN_BUILDING, seen

WIDEST_GAP = 0.35
"""Of the photo's longer side, like the others. A wider gap may lie between two buildings."""
NEAR, FAR = 0.1, 0.2
"""How far a building is likely to go on behind a thing that touches it, and how far it may."""
FOOT = 0.03
"""A thing stands nearer than the wall, so its foot hides only the ground."""
CLEAR = seen("other")


def behind_things(things: np.ndarray, walls: np.ndarray, roofs: np.ndarray) -> np.ndarray:
    """uint16: what is known at each pixel of `things`: hidden building, `other`, or either.

    The three masks are bool. `walls` takes in windows and doors, and may take in roofs.
    """
    building, ways = walls | roofs, (1, -1)
    (up, above), (down, below) = (_first_beyond(things, building, 0, way) for way in ways)
    (left, before), (right, after) = (_first_beyond(things, walls, 1, way) for way in ways)
    (left_any, _), (right_any, _) = (_first_beyond(things, building, 1, way) for way in ways)

    def is_beside(on_left: np.ndarray, on_right: np.ndarray, within: float) -> np.ndarray:
        return (on_left & (before < within)) | (on_right & (after < within))

    # What rises from a building, and has none above it, stands behind it.
    is_beyond = down & ~up
    is_framed = (left & right & (before + after < WIDEST_GAP)) | (up & is_beside(left, right, NEAR))
    is_hidden = (up & down) | (is_framed & ~down & (below > FOOT))
    may_be = (left & right) | is_beside(left, right, FAR) | (up & (above < NEAR))
    may_be |= ~is_beyond & is_beside(left_any, right_any, FAR)
    choices = np.array([CLEAR, CLEAR | HIDDEN_BUILDING, HIDDEN_BUILDING], np.uint16)
    return choices[np.where(is_hidden, 2, may_be)]


def _first_beyond(
    things: np.ndarray, building: np.ndarray, axis: int, way: int
) -> tuple[np.ndarray, np.ndarray]:
    """Looking back along an axis through `things`: whether the building is met, and how far off."""
    order = (slice(None),) * axis + (slice(None, None, way),)
    places: np.ndarray = np.indices(things.shape, np.int32, sparse=True)[axis]
    last = np.maximum.accumulate(np.where(things[order], 0, places), axis=axis)
    is_met = np.take_along_axis((building & ~things)[order], last, axis)
    return is_met[order], (places - last)[order] / np.float32(max(things.shape))
