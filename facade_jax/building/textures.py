"""What a model's faces look like: the photo where it shows the building, or else one colour."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from facade_jax.building.faces import Face, turned
from facade_jax.building.massing import Massing
from facade_jax.building.parts import METRE, Part
from facade_jax.facade.camera import placing, project
from facade_jax.facade.rectification import VIEW_PIXELS, View
from facade_jax.facade.surfaces import OUTSIDE, ROOF, WALL
from facade_jax.imaging.image_files import encoded
from facade_jax.imaging.scaling import resize, scaled_size, size_within

COLOURS = {
    "wall": (222, 208, 180),
    "window": (92, 134, 172),
    "door": (140, 88, 52),
    "garage": (186, 150, 108),
    "shop": (96, 160, 140),
    "balcony": (112, 104, 128),
    "roof": (150, 92, 84),
    "ground": (128, 128, 128),
}
SWATCH = 32
"""In pixels: wide enough that neither JPEG nor a viewer's filtering mixes in its neighbours."""
FRINGE = 0.008
"""Of the building's height: how far sky and ground may reach over the parse's outline."""
NEARBY = 0.6 * METRE
"""From how far round a gap in the texture takes its colour."""


class _Panel(NamedTuple):
    """A wall and its roof, as seen from straight ahead."""

    picture: np.ndarray
    to_pixels: np.ndarray
    surfaces: np.ndarray
    is_wall: np.ndarray
    """Where the model has a wall."""
    is_slope: np.ndarray
    is_opening: np.ndarray

    @property
    def plain_wall(self) -> np.ndarray:
        return self.is_wall & (self.surfaces == WALL) & ~self.is_opening


class Texture(NamedTuple):
    picture: np.ndarray
    """The front and any side, and below them swatches of the wall's and the roof's colours."""
    to_front: np.ndarray
    to_side: np.ndarray | None
    """From a point's -z and y."""
    jpeg: bytes

    @classmethod
    def of(
        cls,
        massing: Massing,
        photo: np.ndarray,
        surfaces: np.ndarray,
        from_photos: Sequence[np.ndarray],
    ) -> "Texture":
        """`surfaces` are the photo's, and `from_photos` lead to the front's view and the side's."""
        body, side = massing.body, massing.side
        walls = [([x for x in body if x.is_pictured], massing.openings, massing.to_view)]
        if side:
            own = turned([x for x in body if x.surface == side.surface], side.quarters)
            walls.append((own, side.openings, side.to_view))
        pixel = abs(massing.to_view[1, 1])
        length = massing.width + (massing.depth if side else 0)
        pixel = min(pixel, math.sqrt(0.95 * VIEW_PIXELS / (length * massing.top)))
        panels = [
            _panel(faces, parts, np.linalg.inv(to_view) @ own, pixel, massing.top, photo, surfaces)
            for (faces, parts, to_view), own in zip(walls, from_photos, strict=True)
        ]
        wall = _usual([x.picture[x.plain_wall] for x in panels], COLOURS["wall"])
        # What is seen of any other roof is its painted edge.
        slopes = [x.picture[x.is_slope & (x.surfaces == ROOF)] for x in panels]
        roof = _usual(slopes, COLOURS["ground"])
        picture = np.hstack([_cleaned(panel, wall, roof, pixel) for panel in panels])
        strip = np.empty((SWATCH, picture.shape[1], 3), np.uint8)
        strip[:], strip[:, picture.shape[1] // 2 :] = wall, roof
        picture, to_side = np.vstack([picture, strip]), None
        if side:
            beside = placing(1, -panels[0].picture.shape[1], 0)
            to_side = beside @ panels[1].to_pixels @ np.diag([side.quarters, 1, 1])
        jpeg = encoded(Image.fromarray(picture), ".jpg", quality=92)
        return cls(picture, panels[0].to_pixels, to_side, jpeg)

    def places(self, points: np.ndarray, faces: Sequence[Face], owners: np.ndarray) -> np.ndarray:
        """x and y in the picture, for points that lie on the faces whose indices are `owners`."""
        kinds = [(x.is_pictured, x.surface in ("left", "right"), x.kind == "roof") for x in faces]
        is_pictured, is_side, is_roof = np.array(kinds)[owners].T
        height, width, _ = self.picture.shape
        seen = project(self.to_front, points[:, :2])
        if self.to_side is not None:
            seen[is_side] = project(self.to_side, points[is_side][:, :0:-1] * (-1, 1))
        seen = seen.clip(0.5, (width - 0.5, height - SWATCH - 0.5))
        swatches = np.array([(x * width, height - SWATCH / 2) for x in (0.25, 0.75)])
        return np.where(is_pictured[:, None], seen, swatches[is_roof.astype(int)])


def _panel(
    faces: Sequence[Face],
    openings: Sequence[Part],
    from_photo: np.ndarray,
    pixel: float,
    top: int,
    photo: np.ndarray,
    surfaces: np.ndarray,
) -> _Panel:
    """`from_photo` leads to the faces' x and y, and `pixel` is the pixels in a millimetre."""
    across = [x for face in faces for x, _, _ in face.rings[0]]
    to_pixels = np.diag([pixel, -pixel, 1]) @ placing(1, min(across), top)
    size = scaled_size((top, max(across) - min(across)), pixel)
    is_wall, is_slope, is_opening = masks = np.zeros((3, *size), np.uint8)
    for face in faces:
        outline = project(to_pixels, np.array(face.rings[0])[:, :2]).astype(np.int32)
        cv2.fillPoly(is_wall if face.kind == "wall" else is_slope, [outline], (1,))
    boxes = project(to_pixels, np.reshape([part[1:] for part in openings], (-1, 2, 2)))
    for (left, bottom), (right, head) in boxes.round().astype(int).tolist():
        is_opening[head:bottom, left:right] = 1
    view = View(to_pixels @ from_photo, size, 0, "")
    own = view.of_mask(surfaces, OUTSIDE)
    return _Panel(view.of_photo(photo), to_pixels, own, *masks.view(bool))


def _usual(samples: Sequence[np.ndarray], otherwise: Sequence[int]) -> np.ndarray:
    colours = np.concatenate(samples)
    some = colours[:: 1 + len(colours) // 5000]
    return np.median(some, axis=0) if len(some) > 20 else np.array(otherwise)


def _cleaned(panel: _Panel, wall: np.ndarray, roof: np.ndarray, pixel: float) -> np.ndarray:
    """Its sky and its ground take the colour of the wall or the roof that the model has there."""
    # What the building encloses is a slip of the parser's.
    is_other = np.pad(panel.surfaces > ROOF, 1, constant_values=True).view(np.uint8)
    cv2.floodFill(is_other, None, (0, 0), (2,))
    reach = 2 * math.ceil(FRINGE * len(is_other)) + 1
    is_gap = cv2.dilate((is_other[1:-1, 1:-1] == 2).view(np.uint8), np.ones((reach, reach)))
    is_gap = is_gap.view(bool) & ~(panel.is_opening & (panel.surfaces != OUTSIDE))
    if not is_gap.any():
        return panel.picture

    size, fills = size_within(is_gap.shape, 128, 1), []
    blur = NEARBY * pixel * size[1] / is_gap.shape[1]
    for is_source, usual in ((panel.plain_wall, wall), (panel.surfaces == ROOF, roof)):
        known = np.dstack([panel.picture, np.full(is_gap.shape, 255, np.uint8)])
        known *= (is_source & ~is_gap)[..., None]
        sums = cv2.GaussianBlur(resize(known, size).astype(np.float32), (0, 0), blur)
        colours = (sums[..., :3] + 0.05 * usual) / (sums[..., 3:] / 255 + 0.05)
        fills.append(resize(colours.clip(0, 255).astype(np.uint8), is_gap.shape))
    # The wall's colour runs a little past its edge, where a viewer's filtering reads too.
    is_wall = cv2.dilate(panel.is_wall.view(np.uint8), np.ones((3, 3))).view(bool)
    share = np.maximum(is_gap, cv2.blur(is_gap.astype(np.float32), (reach, reach)))
    return cv2.blendLinear(np.where(is_wall[..., None], *fills), panel.picture, share, 1 - share)
