"""A wall of the footprints as one camera would see it from the front."""

import dataclasses
import math
from typing import NamedTuple, Self

import numpy as np

from facade_jax.city.choice import nearest_part
from facade_jax.city.correction import Fix
from facade_jax.city.horizon import column_of
from facade_jax.city.levelling import UP
from facade_jax.imaging.projections import Pyramid, Resampling, bearings_of, wrapped

MARGIN, BELOW, HEADROOM = 1.5, 4.5, 2.5
"""The metres that a view takes in beside its wall, below the camera, and above the skyline."""
LOWEST, FIRST_GUESS, HIGHEST = 4, 30, 150
STEEPEST = math.radians(78)
SCALE, MOST_ROWS, MOST_PIXELS = 28, 720, 600_000
"""Pixels a metre, unless the view would be too large."""


class Extent(NamedTuple):
    """Where a picture lies on its wall's plane, and where the camera stands, in metres."""

    left: float
    """From the wall's left end."""
    top: float
    """Above the camera."""
    scale: float
    """Pixels a metre."""
    along: float
    out: float

    def alongs(self, width: int) -> np.ndarray:
        return self.left + (np.arange(width) + 0.5) / self.scale


@dataclasses.dataclass(frozen=True, eq=False)
class WallView:
    wall: int
    extent: Extent
    resampling: Resampling
    picture: np.ndarray
    is_clear: np.ndarray
    """For each column: whether no other building stands before it."""
    can_rise: bool
    """Whether a taller view would show more."""

    @classmethod
    def of(cls, pyramid: Pyramid, fix: Fix, wall: int, top: float = math.nan) -> Self | None:
        """Up to `top` metres above the camera, or else to the skyline. None if out of sight."""
        near, place = fix.near, fix.station.place
        seen, spans = near.spans(fix.station)
        if not (is_own := near.indices[seen] == wall).any():
            return None
        own = int(seen[is_own][0])
        along, out = (float(x[own]) for x in near.feet(place))
        left, right = nearest_part(spans[is_own], np.array([along]))[0]
        start, direction = near.starts[own] - place, near.directions[own]
        if math.isnan(top):
            top = _likely_top(fix, start + np.linspace(left, right, 40)[:, None] * direction)
        limit = min(HIGHEST, out * math.tan(STEEPEST))
        top, left = max(LOWEST, min(top + HEADROOM, limit)), left - MARGIN
        height, width = top + BELOW, right + MARGIN - left
        scale = min(SCALE, MOST_ROWS / height, math.sqrt(MOST_PIXELS / (height * width)))
        size = round(height * scale), round(width * scale)
        extent = Extent(float(left), top, scale, along, out)

        axes = (*direction / scale, 0), (0, 0, -1 / scale), (*start + left * direction, top)
        way = Resampling.of_plane(pyramid.projection, fix.rotation.T @ np.transpose(axes), size)
        ways = start + extent.alongs(size[1])[:, None] * direction
        distances = np.hypot(*ways.T)
        is_clear = near.cast(place, bearings_of(ways)).distances > distances - 0.5
        picture = way.of_photo(pyramid.at(scale * float(np.median(distances))))
        return cls(wall, extent, way, picture, is_clear, top < limit and way.is_shown[0].any())


def _likely_top(fix: Fix, ways: np.ndarray) -> float:
    """Of the wall above these points. Clouds and trees raise the skyline, but draw no eaves."""
    bearings, distances = bearings_of(ways), np.hypot(*ways.T)
    skyline = float(np.percentile(np.tan(fix.skyline[column_of(bearings)]) * distances, 60))
    run = np.append(ways[-1] - ways[0], 0)
    fits = fix.lines.agreement(np.array([run / np.linalg.norm(run), UP]), 1.5).max(axis=1) > 0.5
    lines, turned = fix.lines.taking(fits), wrapped(bearings - bearings[0])
    own = np.interp(wrapped(bearings_of(lines.middles) - bearings[0]), turned, distances, 0, 0)
    if not (lines := lines.taking(own > 0)).lengths.size:
        return min(skyline, FIRST_GUESS)
    rises = lines.ends[..., 2].max(axis=1) / np.hypot(*lines.middles.T[:2]) * own[own > 0]
    highest = np.percentile(rises, 98, weights=lines.lengths**2, method="inverted_cdf")
    return min(skyline, float(highest) + 1, FIRST_GUESS)
