"""The facades of one photo, rectified and measured."""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from facade_jax.building.dimensions import checked_length, checked_points
from facade_jax.city.panoramas import find_sphere_facades
from facade_jax.errors import FacadeError, naming
from facade_jax.export import labelme, tables
from facade_jax.export.report.pictures import drawn_view
from facade_jax.facade import measures
from facade_jax.facade.analysis import Found, find_facades
from facade_jax.facade.calibration import Calibration
from facade_jax.facade.edits import Outline
from facade_jax.facade.layout import Element, Facade, Layout
from facade_jax.facade.rectification import View
from facade_jax.imaging.pictures import as_jpeg, outlined
from facade_jax.imaging.projections import Sphere
from facade_jax.inference.parse import Parse


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class MeasuredFacade:
    """One wall of a photo, as seen from the front."""

    layout: Facade
    """Its geometry, in the pixels of `view`."""
    view: np.ndarray
    """The rectified photo, as an RGB array."""
    row: measures.Row
    """Every measure, by its column in `facades.csv`."""

    @property
    def window_wall_ratio(self) -> float | None:
        """Window area over gross wall area, from 0 to 1."""
        return self.row["window_wall_ratio"]

    @property
    def interval(self) -> tuple[float, float] | None:
        """The ratio's 90% interval, or None if the model is not calibrated."""
        return measures.interval_of(self.layout)

    @property
    def storeys(self) -> int:
        """The levels between the ground and the eaves, as counted from its windows and doors."""
        return measures.storeys_of(self.layout)

    @property
    def elements(self) -> list[Element]:
        """Its windows, doors, balconies and shops."""
        return self.layout.elements

    def rows(self) -> list[dict[str, Any]]:
        """One for each element, as they stand in the layout."""
        return list(map(dataclasses.asdict, self.elements))

    def overlay(self) -> np.ndarray:
        """The view with each element's outline, as an RGB array."""
        return drawn_view(self.view, self.layout)

    def __repr__(self) -> str:
        return "<Facade {facade}: {windows} windows, ratio {window_wall_ratio}>".format(**self.row)

    def _repr_jpeg_(self) -> bytes:
        return as_jpeg(self.overlay())


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Scene:
    """The facades of one photo."""

    parse: Parse
    """The parse in which they were found."""
    layout: Layout
    """Their geometry, as it stands in `STEM.layout.json`."""
    rectifications: list[View]
    found: list[Found]
    sphere: Sphere | None
    height: float | None = None
    """The largest facade's height, in metres from the ground to the eaves."""
    facade_heights: Mapping[int, float] = dataclasses.field(default_factory=dict)
    """The heights that were given for single facades, by their numbers from 1."""

    @property
    def facades(self) -> list[MeasuredFacade]:
        """Its facades, from the largest. It is empty if no wall with windows was found."""
        each = zip(self.found, self.rows(), strict=False)
        return [MeasuredFacade(own.facade, own.picture, row) for own, row in each]

    def rows(self) -> list[measures.Row]:
        """The photo's rows of `facades.csv`: one for each facade, or else a blank one."""
        return measures.rows_of(self.layout, self.layout.photo, self.height, self.facade_heights)

    def overlay(self) -> np.ndarray:
        """The parse over the photo, with each wall outlined and numbered, as an RGB array."""
        size = self.layout.width, self.layout.height
        walls = [np.divide(facade.photo_polygon, size) for facade in self.layout.facades]
        return outlined(self.parse.overlay(), walls)

    def save(self, folder: Path | str, name: str | None = None, replace: bool = False) -> Path:
        """Writes what `Parse.save` does, `STEM.csv` and the layout. Returns the layout's path."""
        stem = self.parse.free_stem(folder, name, replace, ("{}.layout.json", "{}.csv"))
        self.parse.save(folder, name, replace)
        columns = measures.columns(bool(self.height or self.facade_heights))
        tables.write_csv(Path(f"{stem}.csv"), self.rows(), columns)
        self.layout.write(path := Path(f"{stem}.layout.json"))
        return path

    def outlines(self) -> list[Outline]:
        again = [x.facade for x in self.found if x.is_parsed_again]
        lap = math.tau * self.sphere.focal if self.sphere else 0
        return labelme.outlines_of(self.parse.revision, self.parse.classes, again, lap)

    def with_height(self, height: float | Mapping[int, float] | None) -> Self:
        if height is None:
            return self
        if not isinstance(height, Mapping):
            metres = checked_length("height", height)
            return dataclasses.replace(self, height=metres, facade_heights={})
        if lacking := [x for x in height if x not in range(1, len(self.found) + 1)]:
            raise FacadeError(
                f"{self.layout.photo}: has no facade {lacking[0]!r}; they count from 1"
            )
        own = {x: metres for x in height if (metres := checked_length("height", height[x]))}
        return dataclasses.replace(self, height=None, facade_heights=own)

    def with_intervals(self, calibration: Calibration | None) -> "Scene":
        if not calibration:
            return self
        found = [x._replace(facade=calibration.applied(x.facade)) for x in self.found]
        return scene_from(self.parse, self.rectifications, found, self.sphere)

    def height_of(self, facade: int) -> float | None:
        """In a row of buildings, the largest sets the scale of its neighbours."""
        others = (x["height_m"] for x in self.rows()[1:] if x["facade"] == facade)
        return self.facade_heights.get(facade) or next(others, self.height)

    def __repr__(self) -> str:
        return f"<Scene of {self.layout.photo}: {self.facades or 'no facade'}>"

    def _repr_jpeg_(self) -> bytes:
        return as_jpeg(self.overlay())


def sphere_scene_of(
    parse: Parse, sphere: Sphere, parser: Callable[[np.ndarray], Parse] | None = None
) -> Scene:
    with naming(parse.photo):
        return scene_from(parse, [], find_sphere_facades(parse, sphere, parser), sphere)


def scene_of(
    parse: Parse,
    corners: Sequence[float] | None = None,
    parser: Callable[[np.ndarray], Parse] | None = None,
) -> Scene:
    """With a `parser`, each oblique facade is parsed again in its rectified view."""
    with naming(parse.photo):
        views, found = find_facades(parse, parser, checked_points("corners", corners, 4))
    return scene_from(parse, views, found, None)


def scene_from(parse: Parse, views: list[View], found: list[Found], sphere: Sphere | None) -> Scene:
    photo = parse.photo
    (height, width), (_, latitude, longitude, heading, *_) = parse.labels.shape, photo.metadata
    facades, projection = [x.facade for x in found], "equirectangular" if sphere else "perspective"
    layout = Layout(photo.name, width, height, latitude, longitude, heading, facades, projection)
    return Scene(parse, layout, views, found, sphere)
