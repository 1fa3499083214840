"""Upright quadrilaterals, held as four sides each."""

from typing import NamedTuple

import numpy as np

LEFT, RIGHT, TOP, BOTTOM = range(4)
ACROSS = np.array([0, 0, 1, 1])
"""For each side, the coordinate that says where it is: x (0) or y (1)."""
ALONG = 1 - ACROSS
OUTWARD = np.array([-1, 1, -1, 1])
OPPOSITE = np.array([RIGHT, LEFT, BOTTOM, TOP])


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

    def scaled(self, factor: float) -> "Quads":
        return Quads(self.centres * factor, self.positions * factor, self.slopes)

    def moved_out(self, distances: np.ndarray) -> "Quads":
        """With each side moved outward by its distance, or inward by a negative one."""
        # Whole 1/1024ths of a pixel keep rounding errors from tipping a tie one way.
        steps = np.round(distances.reshape(-1, 4) * 1024) / 1024
        return self._replace(positions=self.positions + steps * OUTWARD)

    def depths(self) -> np.ndarray:
        """(quads, 4): how far each side is from the opposite one."""
        return (self.positions - self.positions[:, OPPOSITE]) * OUTWARD

    def sizes(self) -> np.ndarray:
        """The geometric mean of each one's width and height."""
        return np.sqrt(self.depths()[:, [LEFT, TOP]].prod(axis=1))

    def corners(self) -> np.ndarray:
        """(quads, 4, 2): x and y, clockwise from the top left."""
        upright, level = [LEFT, RIGHT, RIGHT, LEFT], [TOP, TOP, BOTTOM, BOTTOM]
        offsets = self.positions - self.centres[:, ACROSS]
        lean, tilt = self.slopes[:, upright], self.slopes[:, level]
        x = (offsets[:, upright] + lean * offsets[:, level]) / (1 - lean * tilt)
        y = offsets[:, level] + tilt * x
        return np.stack([x, y], axis=-1) + self.centres[:, None]

    def ends(self) -> np.ndarray:
        """(quads, 4, 2, 2): each side as a segment, its lower `along` first."""
        return self.corners()[:, [[0, 3], [1, 2], [0, 1], [3, 2]]]

    def beyond(self, sides: np.ndarray, points: np.ndarray) -> np.ndarray:
        """How far outside a side each point lies. Sides are numbered 4 * quad + side."""
        across, along = split_coordinates(points, sides & 3)
        run = along - self.centres[:, ALONG].take(sides)
        line = self.positions.take(sides) + self.slopes.take(sides) * run
        return (across - line) * OUTWARD.take(sides & 3)

    def stations(self, sides: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Where each point lies along its side, from -1 at one end to 1 at the other."""
        _, limits = split_coordinates(self.ends(), np.arange(4)[:, None])
        half = np.maximum((limits[..., 1] - limits[..., 0]) / 2, 0.5)
        _, along = split_coordinates(points, sides & 3)
        return (along - limits.mean(axis=2).take(sides)) / half.take(sides)

    def across_sides(self, stations: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """(quads, 4, stations, offsets, 2): a grid of points over each side.

        `stations` are shares of a side's length; `offsets`, (quads, 4, offsets), lead outward.
        """
        ends = self.ends()[:, :, :, None, None]
        on_sides = ends[:, :, 0] + (ends[:, :, 1] - ends[:, :, 0]) * stations[:, None, None]
        normals = np.eye(2)[ACROSS] * OUTWARD[:, None]
        return on_sides + offsets[:, :, None, :, None] * normals[:, None, None]

    def covers(self, index: int, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """bool (len(y), len(x)): which points of a grid lie inside one quadrilateral."""
        centre_x, centre_y = self.centres[index]
        positions, slopes = self.positions[index, :, None], self.slopes[index, :, None]
        left, right = (positions[:2] + slopes[:2] * (y - centre_y))[..., None]
        top, bottom = positions[2:] + slopes[2:] * (x - centre_x)
        return (left < x) & (x < right) & (top < y[:, None]) & (y[:, None] < bottom)


def split_coordinates(points: np.ndarray, side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `across` and the `along` coordinate of points (..., 2), for the side of each."""
    x, y, upright = points[..., 0], points[..., 1], side < TOP
    return np.where(upright, x, y), np.where(upright, y, x)
