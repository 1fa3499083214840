"""The boundary F-score: how much of each class's outline is in the right place."""

import math
from collections.abc import Sequence
from statistics import fmean

import cv2
import numpy as np

from facade_jax.evaluation.scores import ByClass
from facade_jax.imaging.scaling import check_shape
from facade_jax.vocabulary import IGNORE

TOLERANCE = 0.0025
"""As a share of the photo's diagonal: 2 pixels at 480 by 640."""

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class Boundaries:
    """Counts, over a set of photos, the outline pixels that lie near the other mask's outline.

    A class's outline is its pixels that touch another class. Near means within `tolerance` of the
    photo's diagonal, and at least one pixel. The photo's border is no outline. Unlabelled pixels
    take the nearest label, so a thin unlabelled seam between two classes is still a boundary; no
    outline is counted farther than the tolerance from a labelled pixel.
    """

    def __init__(self, classes: Sequence[str], tolerance: float = TOLERANCE) -> None:
        self.classes = tuple(classes)
        self.tolerance = tolerance
        # Columns: the predicted outline (for precision), then the true one (for recall).
        self.matched = np.zeros((len(self.classes), 2), np.int64)
        self.total = np.zeros((len(self.classes), 2), np.int64)

    def add(self, labels: np.ndarray, predicted: np.ndarray) -> None:
        labels, predicted = np.asarray(labels, np.uint8), np.asarray(predicted, np.uint8)
        check_shape("prediction", predicted, labels.shape, "its labels")
        if (labels == IGNORE).all():
            return
        reach = max(1.0, self.tolerance * math.hypot(*labels.shape))
        labels, scored = _without_unlabelled(labels, reach)
        outlines = [_outlines(predicted), _outlines(labels)]
        for label in range(len(self.classes)):
            pair = [outline == label for outline in outlines]
            left, top, width, height = cv2.boundingRect((pair[0] | pair[1]).view(np.uint8))
            crop = np.s_[top : top + height, left : left + width]
            for column, (own, other) in enumerate((pair, pair[::-1])):
                counted = own[crop] & scored[crop]
                self.total[label, column] += np.count_nonzero(counted)
                if counted.any() and other[crop].any():
                    near = _distances_to(other[crop])[counted] <= reach
                    self.matched[label, column] += np.count_nonzero(near)

    def class_f_scores(self) -> ByClass:
        """In percent; None for a class with no outline in either the labels or the predictions."""
        precision, recall = (self.matched / np.maximum(self.total, 1)).T
        scores = 200 * precision * recall / np.maximum(precision + recall, 1e-12)
        return {
            name: float(score) if total.any() else None
            for name, score, total in zip(self.classes, scores, self.total, strict=True)
        }

    def f_score(self) -> float | None:
        """The mean over the classes that have an outline, or None if none has."""
        scores = [score for score in self.class_f_scores().values() if score is not None]
        return fmean(scores) if scores else None


def _outlines(labels: np.ndarray) -> np.ndarray:
    """The label of each pixel that touches another label, and IGNORE elsewhere."""
    touches = cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, _CROSS) > 0
    return np.where(touches, labels, np.uint8(IGNORE))


def _distances_to(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def _without_unlabelled(labels: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """The labels with their gaps filled, and the pixels within `reach` of a real label."""
    unlabelled = labels == IGNORE
    if not unlabelled.any():
        return labels, ~unlabelled
    distances, nearest = cv2.distanceTransformWithLabels(
        unlabelled.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    # OpenCV numbers the labelled pixels from 1, in reading order.
    return labels[~unlabelled].take(nearest - 1), distances <= reach
