"""A picture of the revision's stages, side by side."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from facade_jax.imaging.classes import colour_table
from facade_jax.imaging.pictures import side_by_side
from facade_jax.imaging.scaling import resize, resize_mask, scaled_size
from facade_jax.lafr.revision import Revision

_PANEL_SIDE = 640
_LINE, _REVISED, _LEFT_ALONE = (255, 40, 40), (0, 255, 80), (255, 170, 0)
_SUBPIXEL_BITS = 4


def draw_stages(
    photo: np.ndarray, labels: np.ndarray, revision: Revision, classes: Sequence[str]
) -> np.ndarray:
    """uint8 RGB: the photo, its mask, the elements, all lines, the outlines and the revised mask.

    `labels` is the mask before revision. Revised outlines are green, and those left alone orange.
    """
    scale = _PANEL_SIDE / max(labels.shape)
    size = scaled_size(labels.shape, scale)
    colours = colour_table(classes)
    is_target = np.zeros((256, 3), np.uint8)
    is_target[[list(classes).index(name) for name in revision.targets]] = 255

    view = resize(photo, size)
    before, after = (resize_mask(np.asarray(m, np.uint8), size) for m in (labels, revision.labels))
    lines, outlines = view // 2 + 64, view // 2 + 32
    _draw(lines, revision.segments, scale, _LINE, thickness=1)
    targets = [element for element in revision.elements if element.class_name in revision.targets]
    _draw(outlines, (e.polygon for e in targets if not e.revised), scale, _LEFT_ALONE, thickness=2)
    _draw(outlines, (e.polygon for e in targets if e.revised), scale, _REVISED, thickness=2)
    panels = {
        "photo": view,
        "predicted mask": colours[before],
        "element mask": is_target[before],
        "detected lines": lines,
        "fitted outlines": outlines,
        "revised mask": colours[after],
    }
    return side_by_side(panels, columns=6 if size[1] < 0.6 * size[0] else 3)


def _draw(
    canvas: np.ndarray,
    shapes: Iterable[np.ndarray],
    scale: float,
    colour: tuple[int, int, int],
    thickness: int,
) -> None:
    fixed = [((shape * scale - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32) for shape in shapes]
    cv2.polylines(canvas, fixed, True, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
