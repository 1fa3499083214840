"""One confusion matrix for a whole set of photos."""

from collections.abc import Sequence

import numpy as np

from facade_jax.evaluation.scores import Scores
from facade_jax.imaging.scaling import check_shape

_CHUNK = 1 << 17
"""Pixels counted at a time: few enough to stay in the cache, whatever the photo's size."""


class Confusion:
    """Counts pixels by true class (row) and predicted class (column).

    Pixels labelled IGNORE are not counted. A prediction that is none of the classes is wrong:
    it falls in one extra, last column.
    """

    def __init__(self, classes: Sequence[str]) -> None:
        self.classes = tuple(classes)
        self.matrix = np.zeros((len(self.classes), len(self.classes) + 1), np.int64)

    def add(self, labels: np.ndarray, predicted: np.ndarray) -> None:
        labels, predicted = np.asarray(labels), np.asarray(predicted)
        check_shape("prediction", predicted, labels.shape, "its labels")
        labels, predicted = labels.ravel(), predicted.ravel()
        side = len(self.classes) + 1
        for start in range(0, labels.size, _CHUNK):
            chunk = slice(start, start + _CHUNK)
            cells = self._indices(labels[chunk]) * side + self._indices(predicted[chunk])
            self.matrix += np.bincount(cells, minlength=side * side).reshape(side, side)[:-1]

    def scores(self) -> Scores:
        return Scores.from_matrix(self.classes, self.matrix)

    def _indices(self, values: np.ndarray) -> np.ndarray:
        """Class indices, with everything else gathered in one more."""
        return np.minimum(values.astype(np.uint16), len(self.classes))
