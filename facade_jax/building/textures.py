"""What a model's faces look like: the rectified photo where it shows them, or else one colour."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from facade_jax.building.massing import Massing
from facade_jax.facade.camera import project
from facade_jax.imaging.image_files import encoded

COLOURS = {
    "wall": (222, 208, 180),
    "window": (92, 134, 172),
    "door": (140, 88, 52),
    "shop": (96, 160, 140),
    "balcony": (112, 104, 128),
    "roof": (150, 92, 84),
    "ground": (128, 128, 128),
}
SWATCH = 32
"""In pixels: wide enough that neither JPEG nor a viewer's filtering mixes in its neighbours."""


class Texture(NamedTuple):
    picture: np.ndarray
    """The view, and below it a swatch of the wall's usual colour and one of the roof's."""
    to_view: np.ndarray
    jpeg: bytes

    @classmethod
    def of(cls, view: np.ndarray, massing: Massing) -> "Texture":
        def usual(bottom: int, top: int) -> np.ndarray:
            axes = np.linspace(0, massing.width, 48), np.linspace(bottom, top, 48)
            points = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 1, 2)
            boxes = np.reshape([x[1:] for x in (*massing.openings, *massing.balconies)], (-1, 4))
            is_taken = np.any(((points > boxes[:, :2]) & (points < boxes[:, 2:])).all(axis=2), 1)
            x, y = _inside(view, project(massing.to_view, points[~is_taken, 0])).astype(int).T
            return np.median(view[y, x], axis=0)

        eaves, ridge = massing.height, massing.height + massing.roof_rise
        strip = np.empty((SWATCH, view.shape[1], 3), np.uint8)
        strip[:] = usual(eaves // 4, eaves)
        strip[:, view.shape[1] // 2 :] = usual(eaves, ridge) if ridge > eaves else COLOURS["ground"]
        picture = np.vstack([view, strip])
        return cls(picture, massing.to_view, encoded(Image.fromarray(picture), ".jpg", quality=92))

    def places(
        self, points: np.ndarray, is_pictured: np.ndarray, is_roof: np.ndarray
    ) -> np.ndarray:
        """x and y in the picture, for each of a model's points."""
        seen = _inside(self.picture[:-SWATCH], project(self.to_view, points[..., :2]))
        height, width, _ = self.picture.shape
        swatches = np.array([(x * width, height - SWATCH / 2) for x in (0.25, 0.75)])
        return np.where(is_pictured[..., None], seen, swatches[is_roof.astype(int)])


def _inside(view: np.ndarray, places: np.ndarray) -> np.ndarray:
    return places.clip(0.5, np.subtract(view.shape[1::-1], 0.5))
