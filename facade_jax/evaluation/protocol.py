"""Scoring a dataset: one confusion matrix for all its photos, and a report to look at."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facade_jax.data.classes import match_classes
from facade_jax.data.datasets import Dataset
from facade_jax.data.example import Example
from facade_jax.data.pictures import coloured, side_by_side, write_picture
from facade_jax.errors import FacadeError
from facade_jax.evaluation.confusion import Confusion
from facade_jax.evaluation.scores import Scores
from facade_jax.files import write_json
from facade_jax.progress import progress_bar
from facade_jax.threads import map_ahead

if TYPE_CHECKING:  # Scoring saved masks does not need JAX.
    from facade_jax.inference.parser import Parser

Predict = Callable[[str, Example], np.ndarray]
"""From a stem and its example to labels in the dataset's classes."""

WORKERS = 2


def evaluate_parser(parser: "Parser", dataset: Dataset, out: Path | None = None) -> Scores:
    table = match_classes(parser.classes, dataset.classes)
    return score(lambda _, example: table.take(parser(example.photo).labels), dataset, out)


def score(predict: Predict, dataset: Dataset, out: Path | None = None) -> Scores:
    """With `out`, writes `scores.json` and a picture `STEM.comparison.jpg` for each photo there."""

    def predicted(stem: str) -> tuple[np.ndarray, np.ndarray]:
        example = dataset.example(stem)
        labels = predict(stem, example)
        if labels.shape != example.labels.shape:
            sizes = [f"{mask.shape[1]}x{mask.shape[0]}" for mask in (labels, example.labels)]
            raise FacadeError(f"{stem}: the prediction is {sizes[0]}, but the photo is {sizes[1]}")
        if out:
            panels = {
                "photo": example.photo,
                "labels": coloured(example.labels, dataset.classes),
                "prediction": coloured(labels, dataset.classes),
            }
            write_picture(out / f"{stem}.comparison.jpg", side_by_side(panels, dataset.classes))
        return example.labels, labels

    confusion = Confusion(dataset.classes)
    with progress_bar("scoring", len(dataset), "photo") as bar:
        for truth, labels in map_ahead(predicted, dataset.stems, WORKERS):
            confusion.add(truth, labels)
            bar.update()
    scores = confusion.scores()
    if out:
        write_json(out / "scores.json", scores.as_dict())
    return scores
