"""Completing the windows and balconies of any model's result, with RPCNet on its own."""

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
from facade_jax.models.fusion import DEFAULT, fuse, pattern_channels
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
        self._network = Network(self.saved, Mode(devices.compute_dtype(precision)), True)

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
        planes = self._pattern(channels, hidden, passes)
        if planes is None:
            return labels.copy()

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
        pattern = self._pattern(channels, hidden, Passes())
        if pattern is not None:
            where = np.flatnonzero(hidden) if rule != "paper" else np.s_[:]
            resized = [resize(plane, size).ravel()[where] for plane in pattern]
            completed: Any = np.stack(resized, axis=-1)
            flat = planes.reshape(len(planes), -1)
            given: Any = flat[:, where].T
            flat[:-1, where] = fuse(given[:, :-1], completed, given[:, -1:], classes, rule).T

    def _pattern(
        self, channels: np.ndarray, hidden: np.ndarray, passes: Passes
    ) -> np.ndarray | None:
        """float32 (3, rows, columns) at the network's scale; None if there is nothing to do."""
        if not hidden.any():
            return None
        most = min(math.sqrt(MOST_PIXELS / channels.size), LONGEST / max(channels.shape))
        measured = scaled_size(channels.shape, min(1, most))
        visible = resize_mask(((channels == 1) & ~hidden).view(np.uint8), measured)
        if not (side := usual_side(visible, FEWEST_WINDOWS)):
            return None
        if self.saved.opening_size:
            scale = self.saved.opening_size / side * min(1, most)
        else:
            scale = self.saved.heights[1] / len(channels)
        size = scaled_size(channels.shape, min(scale, most))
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
        iterations: How often the completion loops.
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
