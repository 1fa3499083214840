"""The standard segmentation scores, in percent, from a confusion matrix."""

import dataclasses
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from facade_jax.errors import FacadeError

ByClass = dict[str, float | None]
"""A score for each class name; None where it is undefined, and then left out of the mean."""


@dataclasses.dataclass(frozen=True)
class Scores:
    pixel_accuracy: float
    class_accuracy: float
    """Mean recall."""
    f1: float
    """The mean of the classes' F1 scores."""
    mean_iou: float
    iou: ByClass
    precision: ByClass
    recall: ByClass
    class_f1: ByClass
    pixels: dict[str, int]
    """How many pixels are labelled as each class."""

    @classmethod
    def from_matrix(cls, classes: Sequence[str], matrix: np.ndarray) -> "Scores":
        """Rows are true classes; columns are predictions, any beyond the classes being wrong."""
        right = matrix.diagonal()
        labelled = matrix.sum(axis=1)
        predicted = matrix.sum(axis=0)[: len(classes)]
        if not labelled.any():
            raise FacadeError("there are no labelled pixels to score")

        def percent(counts: np.ndarray, totals: np.ndarray) -> ByClass:
            return {
                name: float(100 * count / total) if total else None
                for name, count, total in zip(classes, counts, totals, strict=True)
            }

        iou = percent(right, labelled + predicted - right)
        recall = percent(right, labelled)
        class_f1 = percent(2 * right, labelled + predicted)
        return cls(
            pixel_accuracy=float(100 * right.sum() / labelled.sum()),
            class_accuracy=_mean(recall),
            f1=_mean(class_f1),
            mean_iou=_mean(iou),
            iou=iou,
            precision=percent(right, predicted),
            recall=recall,
            class_f1=class_f1,
            pixels=dict(zip(classes, labelled.tolist(), strict=True)),
        )

    def as_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def table(self) -> str:
        """A row for each class, then the overall scores."""
        columns = {
            "IoU": self.iou,
            "precision": self.precision,
            "recall": self.recall,
            "F1": self.class_f1,
        }
        overall = {
            "mean IoU": self.mean_iou,
            "pixel accuracy": self.pixel_accuracy,
            "class accuracy": self.class_accuracy,
            "F1": self.f1,
        }
        rows = [["class", *columns, "pixels"]]
        for name, pixels in self.pixels.items():
            rows.append(
                [name, *(_text(column[name]) for column in columns.values()), f"{pixels:,}"]
            )
        rows.append([""])
        rows += [[name, _text(score)] for name, score in overall.items()]
        width = max(len(row[0]) for row in rows)
        lines = (name.ljust(width) + "".join(f" {c:>11}" for c in cells) for name, *cells in rows)
        return "\n".join(line.rstrip() for line in lines)


def _mean(scores: ByClass) -> float:
    return fmean(score for score in scores.values() if score is not None)


def _text(score: float | None) -> str:
    return "-" if score is None else f"{score:.2f}"
