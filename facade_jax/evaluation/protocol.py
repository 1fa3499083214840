"""Scoring a dataset: one confusion matrix for all its photos, and a report to look at."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facade_jax.data.classes import match_classes
from facade_jax.data.datasets import Dataset
from facade_jax.data.example import Example
from facade_jax.evaluation.confusion import Confusion
from facade_jax.evaluation.scores import Scores
from facade_jax.files import write_json
from facade_jax.imaging.masks.files import check_same_size
from facade_jax.imaging.pictures import coloured, side_by_side, write_picture
from facade_jax.profiling import stage
from facade_jax.threads import map_photos

if TYPE_CHECKING:  # Scoring saved masks does not need JAX.
    from facade_jax.inference.parser import Parser

Predict = Callable[[str, Example], np.ndarray]
"""From a stem and its example to labels in the dataset's classes."""


def evaluate_parser(parser: "Parser", dataset: Dataset, out: Path | None = None) -> Scores:
    return score(predictor(parser, dataset), dataset, out, parser.photos_at_once)


def predictor(parser: "Parser", dataset: Dataset) -> Predict:
    table = match_classes(parser.classes, dataset.classes)
    return lambda _, example: table.take(parser(example.photo).labels)


def score(predict: Predict, dataset: Dataset, out: Path | None = None, at_once: int = 2) -> Scores:
    """With `out`, writes `scores.json` and a picture `STEM.comparison.jpg` for each photo there."""
    return reported(count(predict, dataset, out, at_once), out)


def reported(confusion: Confusion, out: Path | None) -> Scores:
    scores = confusion.scores()
    if out:
        write_json(out / "scores.json", scores.as_dict())
    return scores


def count(predict: Predict, dataset: Dataset, out: Path | None, at_once: int) -> Confusion:
    def predicted(stem: str) -> tuple[np.ndarray, np.ndarray]:
        with stage("decode"):
            example = dataset.example(stem)
        labels = predict(stem, example)
        check_same_size(stem, example.labels.shape, "the prediction", labels.shape)
        if out:
            with stage("write"):
                truth, own = (coloured(x, dataset.classes) for x in (example.labels, labels))
                panels = {"photo": example.photo, "labels": truth, "prediction": own}
                write_picture(out / f"{stem}.comparison.jpg", side_by_side(panels, dataset.classes))
        return example.labels, labels

    confusion = Confusion(dataset.classes)
    for _, (truth, labels) in map_photos("scoring", predicted, dataset.stems, at_once):
        with stage("score"):
            confusion.add(truth, labels)
    return confusion
