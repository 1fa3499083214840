"""The way between a facade's frontal view and its photo, which may be a panorama."""

from typing import NamedTuple

import numpy as np

from facade_jax.facade.camera import project
from facade_jax.facade.layout import Facade, Polygon
from facade_jax.facade.rectification import View
from facade_jax.imaging.projections import Resampling, Sphere, wrapped


class Placement(NamedTuple):
    facade: Facade
    sphere: Sphere | None

    def to_photo(self, corners: np.ndarray) -> Polygon:
        """The outline of a box's four corners, which is curved in a panorama."""
        to_photo, sphere = np.linalg.inv(self.facade.from_photo), self.sphere
        if not sphere:
            return project(to_photo, corners).round(1).tolist()
        curved = np.linspace(corners, np.roll(corners, -1, axis=0), 8, endpoint=False, axis=1)
        x, y = sphere.pixels(*to_photo @ np.c_[curved.reshape(-1, 2), np.ones(32)].T)
        column = np.mean(self.facade.photo_polygon, axis=0)[0]
        return np.c_[column + wrapped(x - column, 2 * np.pi * sphere.focal), y].round(1).tolist()

    def to_view(self, polygon: np.ndarray) -> np.ndarray:
        """It has no points if it reaches beyond the wall's horizon."""
        rays = self.sphere.rays(polygon) if self.sphere else np.c_[polygon, np.ones(len(polygon))]
        mapped = rays @ np.transpose(self.facade.from_photo)
        return mapped[:, :2] / mapped[:, 2:] if (mapped[:, 2] > 0).all() else np.zeros((0, 2))

    def shows(self, polygon: np.ndarray) -> bool:
        """Whether the middle of an outline in the photo lies in the view."""
        if not len(points := self.to_view(polygon)):
            return False
        x, y = (points.min(axis=0) + points.max(axis=0)) / 2
        return bool(0 <= x < self.facade.width and 0 <= y < self.facade.height)

    def of_mask(self, mask: np.ndarray) -> np.ndarray:
        """A mask of the photo, of bool or uint8, in the view. It is 0 beyond the photo."""
        matrix, size = np.array(self.facade.from_photo), (self.facade.height, self.facade.width)
        way: Resampling | View = (
            Resampling.of_plane(self.sphere, np.linalg.inv(matrix), size)
            if self.sphere
            else View(matrix, size, self.facade.obliqueness, self.facade.lens)
        )
        return way.of_mask(mask.view(np.uint8), 0).view(mask.dtype)
