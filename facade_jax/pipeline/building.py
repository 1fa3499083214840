"""One facade as a 3-D building, and the formats in which that is saved."""

from collections.abc import Callable
from numbers import Integral
from pathlib import Path

import cv2
import numpy as np

from facade_jax.building.corner import corner_of
from facade_jax.building.dimensions import Dimensions
from facade_jax.building.geometry import Geometry
from facade_jax.building.massing import massing_of
from facade_jax.building.parts import METRE
from facade_jax.building.textures import Texture
from facade_jax.errors import FacadeError
from facade_jax.export import cga, cityjson, mesh, preview
from facade_jax.facade.layout import Facade, Layout
from facade_jax.facade.surfaces import ELSEWHERE, OUTSIDE, surface_table
from facade_jax.imaging.pictures import as_jpeg
from facade_jax.imaging.surroundings import blank_margins
from facade_jax.inference.parse import Parse
from facade_jax.profiling import stage
from facade_jax.progress import say, warn

FORMATS: dict[str, Callable[[Path, Geometry], None]] = {
    ".glb": mesh.write_glb,
    ".obj": mesh.write_obj,
    ".city.json": cityjson.write_cityjson,
    ".cga": cga.write_cga,
    ".preview.png": preview.write_preview,
}
"""By the ending under which `reconstruct` writes each."""


class Building(Geometry):
    """A 3-D model of one facade, with its roof, and the second wall of a corner."""

    def save(self, path: Path | str) -> Path:
        """Writes it as .glb, .obj, .city.json, .cga or .preview.png, by the name's ending.

        A plain .json or .png will do too, but replaces no file, which might be a mask or a layout.
        """
        name = (path := Path(path).expanduser()).name.lower()
        full = [ending for ending in FORMATS if name.endswith(ending)]
        short = [ending for ending in FORMATS if Path(f"a{ending}").suffix == Path(name).suffix]
        if not short or (not full and path.exists()):
            reason = "exists" if short else "has no known format"
            raise FacadeError(f"{path}: {reason}; end the name in one of {', '.join(FORMATS)}")
        with stage("export"):
            FORMATS[max(full, key=len) if full else short[0]](path, self)
        return path

    def preview(self) -> np.ndarray:
        """The model textured, solid and as a wireframe, side by side in an RGB array."""
        return preview.preview(self)

    def rows(self) -> list[dict[str, str | float]]:
        """A row for each opening and balcony: its `kind`, and its sides in metres on the wall."""
        parts = (part._asdict() for part in (*self.massing.openings, *self.massing.balconies))
        return [{key: x if key == "kind" else x / METRE for key, x in own.items()} for own in parts]

    def __repr__(self) -> str:
        massing = self.massing
        sides = " x ".join(f"{x / METRE:g}" for x in (massing.width, massing.depth, massing.height))
        return f"<Building {self.name}: {sides} m, {len(massing.openings)} openings>"

    def _repr_jpeg_(self) -> bytes:
        return as_jpeg(self.preview())


def chosen_facade(layout: Layout, number: int, source: object) -> Facade:
    """`number` counts from 1 for the largest. `source` is for the messages."""
    count = len(layout.facades)
    if not (isinstance(number, Integral) and number >= 1):
        raise FacadeError(f"facades count from 1, so there is no facade {number!r}")
    if count < number:
        found = f"only {count}" if count else "no"
        raise FacadeError(f"{source}: shows {found} facade{'s' * (count > 1)} with windows")
    if count > number == 1:
        say(f"{source}: modelling the largest of {count} facades; --facade takes another")
    if doubts := [flag for flag in layout.facades[number - 1].flags if flag != "cut_off"]:
        warn(f"{source}: look at its preview, since a survey would flag it {', '.join(doubts)}")
    return layout.facades[number - 1]


def building_of(
    name: str,
    layout: Layout,
    facade: Facade,
    dimensions: Dimensions,
    seen: tuple[tuple[np.ndarray, np.ndarray], Parse] | None = None,
) -> Building:
    """For a texture, `seen` is the inpainted photo with its hole, and the photo's parse."""
    with stage("regularise"):
        height, corner = dimensions.height_of(facade), corner_of(layout, facade)
        depth = dimensions.depth_of(corner, height / facade.wall.height)
        massing = massing_of(facade, height, depth, dimensions.site.width, corner)
        if seen is None:
            return Building(name, massing, dimensions.site)
        (photo, hole), parse = seen
        surfaces = cv2.LUT(parse.labels, surface_table(parse.classes))
        np.putmask(surfaces, parse.occlusion & ~hole, ELSEWHERE)
        np.putmask(surfaces, blank_margins(photo), OUTSIDE)
        views = [np.array(x.from_photo) for x in (facade, corner and corner.facade) if x]
        texture = Texture.of(massing, photo, surfaces, views)
        return Building(name, massing, dimensions.site, texture)
