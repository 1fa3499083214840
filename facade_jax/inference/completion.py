"""Completing the windows and balconies of any model's result, with RPCNet on its own."""

import dataclasses
import functools
import math
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facade_jax import devices
from facade_jax.data.patterns import pattern_picture
from facade_jax.errors import FacadeError
from facade_jax.imaging.scaling import resize, resize_mask, scaled_size
from facade_jax.inference.enlarging import most_probable
from facade_jax.inference.network import Network
from facade_jax.inference.passes import Passes, averaged
from facade_jax.inference.zoom import usual_side
from facade_jax.lafr.revision import checked_labels
from facade_jax.models.completer import PatternCompleter
from facade_jax.models.fusion import DEFAULT, fuse, occlusion_for, pattern_channels
from facade_jax.models.layers import Mode
from facade_jax.vocabulary import IGNORE, OCCLUDERS, WINDOWS, classes_among
from facade_jax.weights.saved_model import COMPLETION_FOLDER, read_saved_model

ITERATIONS = 5
PLUG_IN = {"iterations": ITERATIONS, "fusion": DEFAULT}
"""What a saved model records if the shipped completion is to follow it."""
MOST_PIXELS, LONGEST = 1024**2, 4096
"""Of the pattern, when its windows are measured and when it is completed."""
THOROUGH = Passes((0.85, 1.1), flip=True)
"""For masks, where the completion is the whole job. After a parser it gets one pass."""
FEWEST_WINDOWS = 3
"""Fewer make no pattern."""
REACH, CONTEXT = 6, 3
"""In windows: how far beyond the visible ones a parse is completed, and how much more is read."""
SETTLED = 0.5
"""In windows. The loop ends once an iteration changes less."""
LEAST_SAY = 0.25
"""A completion with less weight in the blend seldom changes a label."""

_loading = threading.Lock()


class Completer:
    """A saved completion network, or the shipped one. Several threads may call it at once."""

    def __init__(
        self,
        model: Path | str | None = None,
        iterations: int | None = None,
        precision: str = "auto",
    ) -> None:
        settings: dict[str, Any] = {} if iterations is None else {"iterations": iterations}
        self.saved = read_saved_model(COMPLETION_FOLDER if model is None else model, **settings)
        if not isinstance(self.saved.model, PatternCompleter):
            raise FacadeError(f"{model}: is a parser, and not a completion network")
        settling = self.saved.model.clone(settled=SETTLED * self.saved.opening_size**2)
        saved = dataclasses.replace(self.saved, model=settling)
        self._network = Network(saved, Mode(devices.compute_dtype(precision)), True)

    def labels(
        self,
        labels: np.ndarray,
        classes: Sequence[str],
        hidden: np.ndarray,
        passes: Passes = THOROUGH,
    ) -> np.ndarray:
        """A copy whose hidden pixels follow the completed pattern. See `complete`."""
        labels, hidden = np.asarray(labels), np.asarray(hidden).astype(bool)
        if labels.ndim != 2 or labels.shape != hidden.shape or not labels.size:
            raise FacadeError(
                f"the occlusion mask's shape is {hidden.shape}, but the mask's is {labels.shape}"
            )
        labels, table = checked_labels(labels, len(classes)), _channel_table(classes)
        channels = cv2.LUT(labels, table)
        if not (hidden.any() and (side := _window_side(channels, hidden))):
            return labels.copy()
        planes = self._pattern(channels, hidden, side, passes)

        is_blank = table > 0
        is_blank[[IGNORE, *classes_among(OCCLUDERS, classes)]] = True
        result = _filled(labels, cv2.LUT(labels, is_blank.view(np.uint8)), hidden)
        completed = most_probable(planes, (labels.shape[0], labels.shape[1]))
        for channel in np.unique(table[table > 0]):
            label = np.uint8(np.argmax(table == channel))
            np.putmask(result, hidden & (completed == channel), label)
        return result

    def fuse_into(self, planes: np.ndarray, classes: Sequence[str], rule: str) -> None:
        """Changes a parser's planes: each class's probability, and then that of being hidden."""
        size, hidden = (planes.shape[1], planes.shape[2]), planes[-1] > 0.5
        channels = cv2.LUT(most_probable(planes[:-1], size), _channel_table(classes))
        if not (side := _window_side(channels, hidden)):
            return
        box: Any = np.s_[:, :]
        if rule != "paper":
            least = occlusion_for(LEAST_SAY) if rule == "blend" else 0.5
            box = _round_hidden(planes[-1] > least, (channels == 1) & ~hidden, side)
        if box is None:
            return
        planes, channels, hidden = planes[:, *box], channels[box], hidden[box]
        where = hidden | (rule == "paper")
        pattern = self._pattern(channels, hidden, side, Passes())
        completed: Any = np.stack([resize(x, hidden.shape)[where] for x in pattern], axis=-1)
        given: Any = planes[:, where].T
        planes[:-1, where] = fuse(given[:, :-1], completed, given[:, -1:], classes, rule).T

    def _pattern(
        self, channels: np.ndarray, hidden: np.ndarray, side: float, passes: Passes
    ) -> np.ndarray:
        """float32 (3, rows, columns) at the network's scale. `side` is a window's."""
        scale = self.saved.opening_size / side or self.saved.heights[1] / len(channels)
        size = scaled_size(channels.shape, min(scale, _largest_scale(channels)))
        unseen = resize_mask(hidden.view(np.uint8), size).view(bool)
        picture = pattern_picture(resize_mask(channels, size), unseen)
        # Blank, as in training: a mirror image would be a false clue.
        below, beside = np.subtract(self.saved.tile, size).clip(0)
        picture = np.pad(picture, ((0, below), (0, beside), (0, 0)))
        padded = picture.shape[0], picture.shape[1]
        planes = averaged(self._network.map, picture, padded, self.saved.tile, passes)
        return np.ascontiguousarray(planes[:-1, : size[0], : size[1]])


def complete(
    labels: np.ndarray,
    classes: Sequence[str],
    occlusion: np.ndarray,
    *,
    model: Path | str | None = None,
    iterations: int | None = None,
) -> np.ndarray:
    """Any model's labels, with the hidden windows and balconies that their pattern implies.

    Args:
        labels: (height, width) indices into `classes`, which must name a window class.
        classes: The names by index.
        occlusion: (height, width), true where the facade is hidden. Nothing else is changed.
        model: A saved completion network, in place of the shipped one.
        iterations: How often the completion loops, at most.
    """
    if not classes_among(WINDOWS, classes):
        raise FacadeError(f"cannot complete windows: the classes are {', '.join(classes)}")
    completer = shipped_completer(iterations) if model is None else Completer(model, iterations)
    return completer.labels(labels, classes, occlusion)


def shipped_completer(iterations: int | None = None, precision: str = "auto") -> Completer:
    """One network serves the parser, the inpainter and `complete`."""
    with _loading:
        return _shipped(ITERATIONS if iterations is None else iterations, precision)


@functools.cache
def _shipped(iterations: int, precision: str) -> Completer:
    return Completer(None, iterations, precision)


def _largest_scale(channels: np.ndarray) -> float:
    return min(math.sqrt(MOST_PIXELS / channels.size), LONGEST / max(channels.shape))


def _window_side(channels: np.ndarray, hidden: np.ndarray) -> float | None:
    """In pixels, unless too few windows are visible."""
    scale = min(1, _largest_scale(channels))
    visible = resize_mask((channels == 1) & ~hidden, scaled_size(channels.shape, scale))
    return (side := usual_side(visible, FEWEST_WINDOWS)) and side / scale


def _round_hidden(hidden: np.ndarray, windows: np.ndarray, side: float) -> tuple[slice, ...] | None:
    """What the completion should read, unless too little is hidden near the windows to hold one."""
    near, reach = np.zeros_like(hidden), _box(windows, REACH * side)
    near[reach] = hidden[reach]
    return _box(near, CONTEXT * side) if np.count_nonzero(near) > side**2 / 2 else None


def _box(mask: np.ndarray, margin: float) -> tuple[slice, ...]:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    spans = (top, height), (left, width)
    return tuple(slice(max(0, int(at - margin)), int(at + length + margin)) for at, length in spans)


def _channel_table(classes: Sequence[str]) -> np.ndarray:
    return np.pad(pattern_channels(classes), (0, 256 - len(classes))).astype(np.uint8)


def _filled(labels: np.ndarray, is_blank: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Each hidden, blank pixel takes the nearest label that is not blank."""
    size = scaled_size(labels.shape, min(1, math.sqrt(MOST_PIXELS / labels.size)))
    blank = resize_mask(is_blank, size)
    if blank.all():
        return labels.copy()
    _, nearest = cv2.distanceTransformWithLabels(
        blank, cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    behind = resize_mask(labels, size)[blank == 0][nearest - 1]
    return np.where(hidden & is_blank.view(bool), resize_mask(behind, hidden.shape), labels)
