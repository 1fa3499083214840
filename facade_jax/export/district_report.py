"""A district's report: a map of its walls and cameras, on one page that opens offline."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facade_jax.city.district import District
from facade_jax.city.frame import LocalFrame
from facade_jax.city.poses import Pose
from facade_jax.export.report import write_page
from facade_jax.facade.measures import Row
from facade_jax.imaging.classes import ECP_COLOURS
from facade_jax.imaging.projections import wrapped

CONTEXT = 100
"""The map leaves out walls that are well over this many metres from every camera."""
_TEMPLATE = Path(__file__).with_name("district_report.html")


class Picture(NamedTuple):
    photo: str
    address: str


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
            "turned": self.corrected and round(turn, 1),
            "views": self.views,
            "flags": " ".join(self.doubts if self.views else ["unused"]),
        }


def write_report(
    path: Path,
    district: District,
    pictures: Mapping[int, Sequence[Picture]],
    cameras: Sequence[Camera],
    failed: Sequence[str],
) -> None:
    footprints, walls = district.footprints, district.footprints.walls
    feet = np.c_[walls.starts, walls.ends].round(1)
    places = np.reshape([x.places(footprints.frame) for x in cameras], (-1, 4)).round(1)
    measured = [
        row
        | {"feet": feet[wall].tolist(), "pictures": pictures[wall]}
        | {"openings": district.measured[wall].openings}
        for wall, row in enumerate(district.wall_rows())
        if wall in district.measured
    ]
    data = {
        "walls": measured,
        "outlines": feet[_are_near(walls.starts, places[:, 2:])].tolist(),
        "cameras": places.tolist(),
        "buildings": len(footprints),
        "failed": failed,
        "colours": ECP_COLOURS,
    }
    write_page(path, _TEMPLATE, data)


def _are_near(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    cells, around = ((x // CONTEXT) @ (1, 1j) for x in (points, others))
    return np.isin(cells, around[:, None] + [x + 1j * y for x in (-1, 0, 1) for y in (-1, 0, 1)])
