"""Upright quadrilaterals, held as four sides each."""

from typing import NamedTuple

import numpy as np

LEFT, RIGHT, TOP, BOTTOM = range(4)
ACROSS = np.array([0, 0, 1, 1])
"""For each side, the coordinate that says where it is: x (0) or y (1)."""
ALONG = 1 - ACROSS
OUTWARD = np.array([-1, 1, -1, 1])
OPPOSITE = np.array([RIGHT, LEFT, BOTTOM, TOP])
_NORMALS = np.eye(2)[:, ACROSS] * OUTWARD
_UPRIGHT_AT, _LEVEL_AT = np.array([[LEFT, RIGHT, RIGHT, LEFT], [TOP, TOP, BOTTOM, BOTTOM]])
"""The two sides that meet at each corner."""
_ENDS = np.array([[0, 3], [1, 2], [0, 1], [3, 2]])
"""The two corners of each side."""


class Quads(NamedTuple):
    """A side is the line `across = position + slope * (along - the centre's along)`."""

    centres: np.ndarray
    """(quads, 2): x and y of a fixed point in the middle of each."""
    positions: np.ndarray
    """(quads, 4), by side."""
    slopes: np.ndarray
    """(quads, 4), by side."""

    @classmethod
    def from_boxes(cls, boxes: np.ndarray) -> "Quads":
        positions = boxes.transpose(0, 2, 1).reshape(-1, 4).astype(np.float64)
        return cls(boxes.mean(axis=1), positions, np.zeros_like(positions))

    def take(self, which: np.ndarray | slice) -> "Quads":
        return Quads(self.centres[which], self.positions[which], self.slopes[which])

    def moved_out(self, distances: np.ndarray) -> "Quads":
        """With each side moved outward by its distance, or inward by a negative one."""
        # Whole 1/1024ths of a pixel keep rounding errors from tipping a tie one way.
        steps = np.round(distances.reshape(-1, 4) * 1024) / 1024
        return self._replace(positions=self.positions + steps * OUTWARD)

    def depths(self) -> np.ndarray:
        """(quads, 4): how far each side is from the opposite one."""
        return (self.positions - self.positions.take(OPPOSITE, axis=1)) * OUTWARD

    def sizes(self) -> np.ndarray:
        """The geometric mean of each one's width and height."""
        return np.sqrt(self.depths()[:, [LEFT, TOP]].prod(axis=1))

    def corners(self) -> np.ndarray:
        """(quads, 4, 2): x and y, clockwise from the top left."""
        offsets = self.positions - self.centres.repeat(2, axis=1)
        upright, level = offsets.take(_UPRIGHT_AT, axis=1), offsets.take(_LEVEL_AT, axis=1)
        lean, tilt = self.slopes.take(_UPRIGHT_AT, axis=1), self.slopes.take(_LEVEL_AT, axis=1)
        corners = np.empty((len(offsets), 4, 2))
        corners[..., 0] = x = (upright + lean * level) / (1 - lean * tilt)
        corners[..., 1] = level + tilt * x
        return corners + self.centres[:, None]

    def ends(self) -> np.ndarray:
        """(quads, 4, 2, 2): each side as a segment, its lower `along` first."""
        return self.corners().take(_ENDS, axis=1)

    def limits(self) -> tuple[np.ndarray, np.ndarray]:
        """(quads, 4) each: the `along` at which each side starts, and at which it ends."""
        start, end = (2 * _ENDS + ALONG[:, None]).T
        corners = self.corners().reshape(-1, 8)
        return corners.take(start, axis=1), corners.take(end, axis=1)

    def beyond(self, sides: np.ndarray, across: np.ndarray, along: np.ndarray) -> np.ndarray:
        """How far outside a side each point lies. Sides are numbered 4 * quad + side."""
        run = along - self.centres.take(ALONG, axis=1).take(sides)
        line = self.positions.take(sides) + self.slopes.take(sides) * run
        return (across - line) * OUTWARD.take(sides & 3)

    def stations(self, sides: np.ndarray, along: np.ndarray) -> np.ndarray:
        """Where each point lies along its side, from -1 at one end to 1 at the other."""
        start, end = self.limits()
        half = np.maximum((end - start) / 2, 0.5)
        return (along - ((start + end) / 2).take(sides)) / half.take(sides)

    def across_sides(self, stations: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """float32 (2, quads, stations, 4, offsets): x and y of a grid of points over each side.

        `stations` are shares of a side's length; `offsets`, (quads, 4, offsets), lead outward.
        """
        start, end = self.ends().transpose(2, 3, 0, 1)[:, :, :, None].astype(np.float32)
        on_sides = start + (end - start) * stations[:, None].astype(np.float32)
        steps = (_NORMALS[:, None, :, None] * offsets).astype(np.float32)
        return on_sides[..., None] + steps[:, :, None]

    def spans(self, quads: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first column whose pixel in row `y` is within a quad, and the first beyond it."""
        centre_x, centre_y = self.centres.T.take(quads, axis=1)
        positions, slopes = (x.T.take(quads, axis=1) for x in (self.positions, self.slopes))
        left, right = positions[:TOP] + slopes[:TOP] * (y + 0.5 - centre_y)
        for side in (TOP, BOTTOM):
            room = OUTWARD[side] * (positions[side] - y - 0.5)
            opening = OUTWARD[side] * slopes[side]
            crossing = centre_x - room / np.where(opening == 0, 1, opening)
            crossing = np.minimum(np.maximum(crossing, left), right)
            left = np.where(opening > 0, crossing, left)
            right = np.where(opening < 0, crossing, right)
            right = np.where((opening == 0) & (room <= 0), left, right)
        first = np.floor(left + 0.5).astype(np.intp)
        return first, np.maximum(np.ceil(right - 0.5).astype(np.intp), first)


def split_coordinates(points: np.ndarray, side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `across` and the `along` coordinate of points (..., 2), for the side of each."""
    x, y, upright = points[..., 0], points[..., 1], side < TOP
    return np.where(upright, x, y), np.where(upright, y, x)
