"""A photo's facades and their elements, as types and as JSON.

Facade coordinates are the pixels of its rectified view: square, with x to the right and y down.
"""

import dataclasses
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facade_jax.errors import FacadeError
from facade_jax.files import expecting, read_json, write_json
from facade_jax.imaging.results import GENERATOR

FORMAT_VERSION = 2
Polygon = list[list[float]]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def corners(self) -> np.ndarray:
        """Clockwise from the top left."""
        return np.array([self[:2], self[2:0:-1], self[2:], self[::3]])


@dataclasses.dataclass(frozen=True)
class Element:
    """A window, door, balcony or shop of a rectified facade."""

    kind: str
    """window, door, balcony or shop."""
    box: Box
    """Its left, top, right and bottom in the view."""
    polygon: Polygon
    """Its outline in the view."""
    photo_polygon: Polygon
    """Its outline in the upright photo."""
    confidence: float
    hidden_share: float
    visibility: str
    """seen, partly hidden or inferred; or added, in the report."""
    floor: int | None = None
    """Of a window, or of a balcony that has one: its row, from 0 at the bottom."""
    column: int | None = None
    """Of a window, from 0 at the left."""
    balcony: int | None = None
    """Of a window: the place of its balcony among the facade's elements."""


@dataclasses.dataclass(frozen=True)
class Areas:
    """In square facade pixels. The gross wall includes all that is set in it."""

    gross: int
    windows: int
    shops: int
    visible_gross: int
    visible_windows: int


@dataclasses.dataclass(frozen=True)
class Roofline:
    """The y of each edge, in equal strips of the view from its left, or None where it is unseen."""

    wall: list[int | None]
    """The wall's top, which runs over its gables."""
    roof: list[int | None]
    """The building's top. It may lie above the view."""
    porch_wall: list[int | None]
    """The lower edge of a roof that has wall above it. It is empty if there is no such roof."""
    porch_roof: list[int | None]
    """The upper edge of that roof."""


@dataclasses.dataclass(frozen=True)
class Check:
    """What a person has made of a facade."""

    review: str = ""
    """As in `facades.csv`, like `corrected`."""
    corrected: tuple[str, ...] = ()
    storeys: int | None = None
    height: float | None = None
    """In metres, from the ground to the eaves."""

    @property
    def is_vouched_for(self) -> bool:
        """Whether its labels were accepted or corrected, and so are fit to train on."""
        is_drawn = not {"labels", "windows", "wall"}.isdisjoint(self.corrected)
        return self.review == "accepted" or (is_drawn and not self.review)


@dataclasses.dataclass(frozen=True)
class Facade:
    """One wall, in the square pixels of its rectified view of `width` by `height`, with y down."""

    width: int
    height: int
    from_photo: list[list[float]]
    """The homography from the upright photo's coordinates to the facade's.

    In a panorama it takes a ray, whose x is to the right, y at the picture's centre, and z up.
    """
    plane: int
    """The buildings of one row share it, and so the size of a facade pixel."""
    wall: Box
    """Its left, top, right and bottom, from the ground to the eaves."""
    photo_polygon: Polygon
    """The wall's corners in the upright photo, or its curved outline in a panorama."""
    elements: list[Element]
    floors: list[list[float]]
    """The top and the bottom of each row of windows, from the ground up."""
    columns: list[list[float]]
    """The left and the right of each column of windows, from the left."""
    areas: Areas
    obliqueness: float
    """The angle at which the photo sees it, in degrees."""
    lens: str
    """Where the focal length is from: "exif", "measured" or "assumed"; or else "not needed"."""
    flags: list[str]
    """Those of `facades.csv`."""
    roof_height: int = 0
    """The roof's height above the wall. It is 0 in a file of format version 1."""
    check: Check = dataclasses.field(default_factory=Check)
    """Its `review`, what was `corrected`, and any `storeys` and `height`. Not written if empty."""
    roofline: Roofline | None = None
    """The edges of its `wall`, `roof`, `porch_wall` and `porch_roof`, which shape its 3-D model."""
    margin: float | None = None
    """Half the width of its ratio's 90% interval. Not written if it has none."""


@dataclasses.dataclass(frozen=True)
class Layout:
    """A photo's size, position and facades. `STEM.layout.json` holds the same fields."""

    photo: str
    width: int
    height: int
    latitude: float | None
    longitude: float | None
    heading: float | None
    facades: list[Facade]
    """The largest first."""
    projection: str = "perspective"
    """Or "equirectangular", for a panorama. Only that is written to the file."""

    def write(self, path: Path) -> None:
        header = {"generator": GENERATOR, "format_version": FORMAT_VERSION}
        fields = dataclasses.asdict(self)
        if self.projection == "perspective":
            del fields["projection"]
        for facade, own in zip(self.facades, fields["facades"], strict=True):
            if facade.check == Check():
                del own["check"]
            for name in ("roofline", "margin"):
                if own[name] is None:
                    del own[name]
        write_json(path, header | fields, indent=None)


def read_layout(path: Path | str) -> Layout:
    """Opens a `STEM.layout.json` of `survey`, from this release or an earlier one."""
    import msgspec

    fields = read_json(Path(path))
    with expecting("a layout from `survey`", path):
        if (version := fields["format_version"]) > FORMAT_VERSION:
            raise FacadeError(f"{path}: format version {version} needs a newer facade-jax")
        return msgspec.convert(fields, Layout)
