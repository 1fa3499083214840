"""A mask as stretches of its rows, so that work follows its outlines and not its area."""

from typing import NamedTuple

import numpy as np


class Runs(NamedTuple):
    """Each is a stretch of one row."""

    owners: np.ndarray
    """The label or the instance that each belongs to."""
    y: np.ndarray
    left: np.ndarray
    right: np.ndarray
    """The first column beyond it."""

    @classmethod
    def of_mask(cls, labels: np.ndarray) -> "Runs":
        """The runs of equal labels, in reading order."""
        width, pixels = labels.shape[1], labels.ravel()
        begins = np.empty(labels.size, bool)
        np.not_equal(pixels[1:], pixels[:-1], out=begins[1:])
        begins[::width] = True
        starts = np.flatnonzero(begins)
        y = starts // width
        ends = np.concatenate([starts[1:], [labels.size]])
        return cls(pixels.take(starts), y, starts - y * width, ends - y * width)

    @classmethod
    def joined(cls, *parts: "Runs") -> "Runs":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: np.ndarray) -> "Runs":
        """`which` holds indices."""
        return Runs(*(field.take(which) for field in self))

    def within(self, left: np.ndarray, right: np.ndarray) -> "Runs":
        """Each cut down to its own bounds, and without those of which nothing remains."""
        cut = self._replace(left=np.maximum(self.left, left), right=np.minimum(self.right, right))
        return cut.take(np.flatnonzero(cut.left < cut.right))

    def places(self, x: np.ndarray) -> np.ndarray:
        """Numbers that put a column of each run in reading order."""
        return (self.y << 32) + x

    def pixels(self, width: int) -> np.ndarray:
        """Indices into the flat mask."""
        return spread(self.y * width + self.left, self.right - self.left)

    def overlaps(self, others: "Runs") -> tuple[np.ndarray, np.ndarray]:
        """Indices into these and into `others`, for each pair that shares a pixel.

        `others` must be in reading order.
        """
        starts, ends = self.places(self.left), others.places(others.right)
        first = np.maximum.accumulate(ends).searchsorted(starts, "right")
        counts = others.places(others.left).searchsorted(self.places(self.right)) - first
        own, other = np.arange(len(first)).repeat(counts), spread(first, counts)
        # A long one among the others may have brought in short ones that it covers.
        meets = ends.take(other) > starts.take(own)
        return own[meets], other[meets]


def spread(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The ranges of `counts` numbers from `starts`, one after another."""
    repeated = (starts + counts - counts.cumsum()).repeat(counts)
    return repeated + np.arange(len(repeated))
