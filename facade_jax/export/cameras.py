"""A district's photo, with its pose as given and as corrected: a row of `cameras.csv`."""

import math
from typing import NamedTuple

import numpy as np

from facade_jax.city.frame import LocalFrame
from facade_jax.city.poses import Pose
from facade_jax.facade.measures import Row
from facade_jax.imaging.projections import wrapped


class Camera(NamedTuple):
    photo: str
    given: Pose
    corrected: Pose | None
    views: int
    doubts: tuple[str, ...]

    @property
    def pose(self) -> Pose:
        return self.corrected or self.given

    def places(self, frame: LocalFrame) -> np.ndarray:
        """Where it was said to be, and where it was."""
        return frame.points(*np.array([self.given[:2], self.pose[:2]]).T)

    def row(self, frame: LocalFrame) -> Row:
        turn = float(wrapped((self.pose.heading or 0) - (self.given.heading or 0), 360))
        return dict(zip(("lat", "lon", "heading"), self.pose, strict=False)) | {
            "photo": self.photo,
            "moved_m": self.corrected and round(math.dist(*self.places(frame)), 2),
            "turned": self.corrected and round(turn, 1) + 0.0,  # Never -0.0.
            "views": self.views,
            "flags": " ".join(self.doubts if self.views else ["unused"]),
        }
