"""Revision: writing the accepted quadrilaterals into the mask.

Every pixel is decided from the original mask, so the order of the instances does not matter.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from facade_jax.lafr.proposal import Proposal
from facade_jax.lafr.quads import Quads
from facade_jax.vocabulary import class_key

_NEIGHBOURS = np.ones((3, 3), np.uint8)
_FREED_AT_ONCE = 1 << 18


def paint(
    labels: np.ndarray, classes: Sequence[str], proposal: Proposal, stride: int
) -> np.ndarray:
    """A copy of the full-size `labels` in which each redrawn instance is its quadrilateral."""
    revised = labels.copy()
    indices = proposal.accepted[proposal.redrawn]
    quads = proposal.quads.take(proposal.redrawn).scaled(stride)
    crops = list(_crops(proposal.instances.boxes[indices] * stride, quads, stride, labels.shape))
    claims = np.zeros(labels.shape, np.uint8)
    gains, freed = [], [np.zeros(0, np.intp)]
    for place, (index, crop) in enumerate(zip(indices.tolist(), crops, strict=True)):
        rows, columns = crop
        x, y = np.arange(columns.start, columns.stop), np.arange(rows.start, rows.stop)
        inside = quads.covers(place, x + 0.5, y + 0.5)
        same_class = labels[crop] == int(proposal.instances.labels[index])
        own = same_class & _footprint(proposal.instances.ids, index, crop, stride)
        # A gap of one pixel stays between neighbours, so that revising never merges them.
        others = same_class & (_ids_under(proposal.instances.ids, crop, stride) > 0) & ~own
        gain = inside & ~_grown(others) & ~same_class
        gain[gain] = proposal.paintable[labels[crop][gain]]
        claims[crop] += _grown(gain)
        gains.append(gain)
        row, column = np.divmod(np.flatnonzero(own & ~inside), len(x))
        freed.append(y[row] * labels.shape[1] + x[column])

    pixels, heirs = np.concatenate(freed), _heirs(classes, proposal)
    for start in range(0, len(pixels), _FREED_AT_ONCE):
        batch = pixels[start : start + _FREED_AT_ONCE]
        revised.put(batch, _nearest_heirs(labels, batch, heirs))
    for index, crop, gain in zip(indices, crops, gains, strict=True):
        revised[crop][gain & (claims[crop] == 1)] = proposal.instances.labels[index]
    return revised


def _crops(
    boxes: np.ndarray, quads: Quads, margin: int, shape: tuple[int, ...]
) -> Iterator[tuple[slice, slice]]:
    """The part of the full-size mask around each instance and its quadrilateral."""
    points = np.concatenate([boxes, quads.corners()], axis=1)
    low = np.maximum(np.floor(points.min(axis=1)) - margin, 0)
    high = np.minimum(np.ceil(points.max(axis=1)) + margin, shape[::-1])
    for left, top, right, bottom in np.hstack([low, high]).astype(np.intp).tolist():
        yield slice(top, bottom), slice(left, right)


def _ids_under(ids: np.ndarray, crop: tuple[slice, slice], stride: int) -> np.ndarray:
    if stride == 1:
        return ids[crop]
    rows, columns = (np.arange(part.start, part.stop) // stride for part in crop)
    return ids[:, columns[0] : columns[-1] + 1][rows][:, columns - columns[0]]


def _footprint(ids: np.ndarray, index: int, crop: tuple[slice, slice], stride: int) -> np.ndarray:
    """The full-size pixels that may belong to an instance found on the grid."""
    own = _ids_under(ids, crop, stride) == index + 1
    if stride == 1:
        return own
    return cv2.dilate(own.view(np.uint8), np.ones((2 * stride - 1,) * 2, np.uint8)).view(bool)


def _grown(mask: np.ndarray) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), _NEIGHBOURS).view(bool)


def _heirs(classes: Sequence[str], proposal: Proposal) -> np.ndarray:
    """The labels that may take a freed pixel: walls first, then by name and never by index."""
    others = set(range(len(classes))) - set(proposal.instances.labels.tolist())
    ranked = sorted(others, key=lambda at: (not proposal.paintable[at], class_key(classes[at])))
    return np.array(ranked, np.uint8)


def _nearest_heirs(labels: np.ndarray, pixels: np.ndarray, heirs: np.ndarray) -> np.ndarray:
    """For each freed pixel, the nearest heir in its row or column, or else its own label."""
    height, width = labels.shape
    ranks = np.full(256, len(heirs), np.uint8)
    ranks[heirs] = np.arange(len(heirs))
    found = labels.take(pixels)
    waiting = np.arange(len(pixels))
    y, x = np.divmod(pixels, width)
    distance = 1
    while len(waiting) and distance < max(height, width):
        seen = [
            labels[y, np.maximum(x - distance, 0)],
            labels[y, np.minimum(x + distance, width - 1)],
            labels[np.maximum(y - distance, 0), x],
            labels[np.minimum(y + distance, height - 1), x],
        ]
        best = ranks.take(seen).min(axis=0)
        done = best < len(heirs)
        found[waiting[done]] = heirs[best[done]]
        waiting, y, x = waiting[~done], y[~done], x[~done]
        distance += 1 + distance // 4
    return found
