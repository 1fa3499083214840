"""A picture of the revision's stages, side by side."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from facade_jax.data.classes import colour_table
from facade_jax.data.scaling import resize, resize_mask, scaled_size
from facade_jax.lafr.revision import Revision

_PANEL_SIDE = 640
_MIN_WIDTH = 150
"""Room for a caption."""
_CAPTION_HEIGHT, _GAP = 28, 6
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
    panels = [
        _captioned(view, "photo"),
        _captioned(colours[before], "predicted mask"),
        _captioned(is_target[before], "element mask"),
        _captioned(lines, "detected lines"),
        _captioned(outlines, "fitted outlines"),
        _captioned(colours[after], "revised mask"),
    ]
    columns = 6 if size[1] < 0.6 * size[0] else 3
    return np.vstack([np.hstack(panels[at : at + columns]) for at in range(0, 6, columns)])


def _draw(
    canvas: np.ndarray,
    shapes: Iterable[np.ndarray],
    scale: float,
    colour: tuple[int, int, int],
    thickness: int,
) -> None:
    fixed = [((shape * scale - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32) for shape in shapes]
    cv2.polylines(canvas, fixed, True, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


def _captioned(panel: np.ndarray, caption: str) -> np.ndarray:
    right = max(_MIN_WIDTH - panel.shape[1], 0) + _GAP
    framed = np.pad(panel, ((_CAPTION_HEIGHT, _GAP), (_GAP, right), (0, 0)), constant_values=255)
    origin = (_GAP, _CAPTION_HEIGHT - 8)
    cv2.putText(framed, caption, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 0, 0), 1, cv2.LINE_AA)
    return framed
