"""Where a facade's wall and its roof end, read column by column from its rectified surfaces."""

import cv2
import numpy as np

from facade_jax.facade.camera import placing, stretching, warped
from facade_jax.facade.layout import Roofline
from facade_jax.facade.rectification import View
from facade_jax.facade.surfaces import OUTSIDE, ROOF, WINDOW, is_gross
from facade_jax.imaging.scaling import resize_mask

SIZE = 480, 128
"""The rows and the columns that are read."""
HEADROOM = 1.5
"""Of the view's height: how far above it a roof is followed."""
DORMER = 0.3
"""Of the width: a narrower piece of wall that stands alone in the roof belongs to the roof."""
OVERSHOOT = 0.15
"""Of its height: a wall that goes on this far above its given corners has no eaves there."""


def roofline_above(
    view: View, surfaces: np.ndarray, hidden: np.ndarray, fills_view: bool
) -> Roofline | None:
    """From a photo's surfaces, since a roof may rise far beyond the wall's view."""
    height, width = view.size
    top = -round(HEADROOM * height)
    matrix = stretching((height - top, width), SIZE) @ placing(1, 0, top) @ view.from_photo
    own = warped(surfaces, matrix, SIZE, cv2.INTER_NEAREST, OUTSIDE)
    behind = warped(hidden.view(np.uint8), matrix, SIZE, cv2.INTER_NEAREST, 0).view(bool)
    above = own[round(len(own) * (HEADROOM - OVERSHOOT) / (HEADROOM + 1))]
    if fills_view and is_gross(above).mean() > 0.9:
        return None
    return roofline_of(own, behind, top, height)


def roofline_of(surfaces: np.ndarray, hidden: np.ndarray, top: int, bottom: int) -> Roofline:
    """`top` and `bottom` are where these surfaces begin and end in the facade's view."""
    surfaces, hidden = resize_mask(surfaces, SIZE), resize_mask(hidden, SIZE)
    rows, columns = np.arange(SIZE[0])[:, None], np.arange(SIZE[1])
    is_built = _longest_runs(surfaces <= ROOF)
    is_wall = is_built & is_gross(surfaces) & ~_dormers(surfaces)
    is_wall = cv2.morphologyEx(is_wall.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 1))).view(bool)
    wall, roof = is_wall.argmax(axis=0), is_built.argmax(axis=0)

    # A roof with wall both above and below it covers a porch or a garage.
    is_low = (surfaces == ROOF) & (rows > wall) & (rows < (rows * is_wall).max(axis=0))
    is_low = _longest_runs(is_low)

    def line(places: np.ndarray, exists: np.ndarray) -> list[int | None]:
        is_cut = (places == 0) | (surfaces[(places - 2).clip(0), columns] == OUTSIDE)
        # A tree behind a roof is often taken to hide its very edge.
        is_seen = exists & ~is_cut & ~hidden[(places + 4).clip(max=SIZE[0] - 1), columns]
        heights = top + places * (bottom - top) / SIZE[0]
        return [round(y) if seen else None for y, seen in zip(heights, is_seen, strict=True)]

    has_wall, has_low = is_wall.any(axis=0), is_low.any(axis=0)
    low = (rows * is_low).max(axis=0) + 1, is_low.argmax(axis=0)
    porch = [line(x, has_wall & has_low) if has_low.any() else [] for x in low]
    return Roofline(line(wall, has_wall), line(roof, has_wall), *porch)


def _longest_runs(mask: np.ndarray) -> np.ndarray:
    """Only each column's longest stretch, over any gap of a row or two."""
    mask = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 1))).view(bool)
    rows = np.arange(len(mask))[:, None]
    lengths = rows - np.maximum.accumulate(np.where(mask, -1, rows), axis=0)
    ends = lengths.argmax(axis=0)
    return (rows <= ends) & (rows > ends - lengths.max(axis=0))


def _dormers(surfaces: np.ndarray) -> np.ndarray:
    """Glass that has roof beside it, and small pieces of wall that have roof below them."""
    is_roof, is_other = surfaces == ROOF, surfaces != WINDOW
    places = np.where(is_other, np.arange(surfaces.shape[1]), 0)
    found = np.take_along_axis(is_roof, np.maximum.accumulate(places, axis=1), axis=1) & ~is_other
    is_wall = is_gross(surfaces) & ~found
    count, pieces, boxes, _ = cv2.connectedComponentsWithStats(is_wall.view(np.uint8))
    feet = is_wall[:-1] & ~is_wall[1:]
    on_roof = np.bincount(pieces[:-1][feet], is_roof[1:][feet] - 0.5, count) > 0
    is_narrow = boxes[:, cv2.CC_STAT_WIDTH] < DORMER * surfaces.shape[1]
    return found | (on_roof & is_narrow)[pieces]
