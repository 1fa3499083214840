"""A picture of the revision's stages, side by side."""

from collections.abc import Sequence

import numpy as np

from facade_jax.imaging.classes import colour_table, label_table
from facade_jax.imaging.pictures import draw_outlines, side_by_side
from facade_jax.imaging.scaling import resize, resize_mask, scaled_size
from facade_jax.lafr.revision import Revision

_PANEL_SIDE = 640
_LINE, _REVISED, _LEFT_ALONE = (255, 40, 40), (0, 255, 80), (255, 170, 0)


def draw_stages(
    photo: np.ndarray, labels: np.ndarray, revision: Revision, classes: Sequence[str]
) -> np.ndarray:
    """uint8 RGB: the photo, its mask, the elements, all lines, the outlines and the revised mask.

    `labels` is the mask before revision. Revised outlines are green, and those left alone orange.
    """
    scale = _PANEL_SIDE / max(labels.shape)
    size = scaled_size(labels.shape, scale)
    colours = colour_table(classes)
    is_target = label_table([(255 * (x in revision.targets),) * 3 for x in classes], 0)

    view = resize(photo, size)
    before, after = (resize_mask(np.asarray(m, np.uint8), size) for m in (labels, revision.labels))
    lines = draw_outlines(view // 2 + 64, revision.segments * scale, _LINE, 1)
    outlines = view // 2 + 32
    targets = [x for x in revision.elements if x.class_name in revision.targets]
    for revised, colour in enumerate((_LEFT_ALONE, _REVISED)):
        polygons = (x.polygon * scale for x in targets if x.revised == revised)
        draw_outlines(outlines, polygons, colour, 2)
    panels = {
        "photo": view,
        "predicted mask": colours[before],
        "element mask": is_target[before],
        "detected lines": lines,
        "fitted outlines": outlines,
        "revised mask": colours[after],
    }
    return side_by_side(panels, columns=6 if size[1] < 0.6 * size[0] else 3)
