"""Scoring a model, or a folder of some model's masks, on a dataset."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from facade_jax import lafr
from facade_jax.data.classes import match_classes
from facade_jax.data.datasets import Dataset, open_dataset
from facade_jax.data.example import Example
from facade_jax.data.splits import split_dataset
from facade_jax.errors import FacadeError, name_some
from facade_jax.evaluation.protocol import Predict, count, predictor, reported
from facade_jax.evaluation.scores import Scores
from facade_jax.imaging.masks.folder import MaskFolder
from facade_jax.jobs.loading import ModelOrPipeline, pipeline_of
from facade_jax.jobs.runner import claim, output_folder, publishing
from facade_jax.jobs.runner.matching import masks_of_stems
from facade_jax.jobs.runner.shards import Shard
from facade_jax.profiling import recording
from facade_jax.progress import say, warn
from facade_jax.vocabulary import class_key


class _Trial(NamedTuple):
    predict: Predict
    photos: Dataset
    fingerprint: object
    at_once: int = 2


def evaluate(
    dataset: str,
    data: Path | str | None = None,
    *,
    model: ModelOrPipeline = None,
    predictions: Path | str | None = None,
    split_file: Path | str | None = None,
    split: str | None = None,
    folds: int = 0,
    split_seed: int = 0,
    only_hidden: bool = False,
    out: Path | str | None = None,
    shard: tuple[int, int] | None = None,
    profile: Path | str | None = None,
    **options: Any,
) -> Scores | None:
    """Scores a `model`, or a folder of `predictions`, on a dataset.

    `options` are `load`'s. Of those, predictions take only `refine`, which is off for them.

    Without a split, predictions are scored on the photos that they cover, and a model on the
    dataset's own test photos or else on all that it was not trained on. `profile` is a folder for a
    JAX trace of the job's start. `only_hidden` scores just the pixels behind occluders.

    `shard` is this process's number from 0, and how many share the photos. They join their counts
    in `out`, and only the last to finish returns the scores.
    """
    if (model is None) == (predictions is None):
        raise FacadeError("give either a model or a folder of predictions")
    own = Shard.checked(shard)
    if own.total > 1 and not out:
        raise FacadeError("shards join their counts in a folder that they all see: give --out")
    whole = open_dataset(dataset, data)
    if not whole.classes:
        raise FacadeError(f"the {whole.name} dataset has no labels to score against")
    whole, test = whole.only_hidden() if only_hidden else whole, None
    if split_file or split or folds or (model and set(whole.parts) - {"train"}):
        test = split_dataset(whole, split_file, split, folds, split_seed).test
    job = whole.name, whole.classes, only_hidden
    with recording(profile), output_folder(out, own, job) if out else nullcontext() as record:
        if record:
            claim(record, "evaluate", ["scores.json"])
        if predictions is not None:
            trial = _of_masks(Path(predictions).expanduser(), whole, test, **options)
        else:
            trial = _of_model(model, whole, test, **options)
        share = trial.photos.subset(own.share_of(trial.photos.stems))
        if record is None:
            return count(trial.predict, share, None, trial.at_once).scores()
        with publishing(record, "evaluate") as drafts:
            confusion = count(trial.predict, share, drafts.folder, trial.at_once)
        team = job, trial.fingerprint, trial.photos.stems
        with own.gathered(record.folder, team, confusion.matrix.tolist()) as parts:
            if parts is None:
                return None
            confusion.matrix = np.sum(parts, axis=0)
            with publishing(record, "evaluate") as drafts:
                return reported(confusion, drafts.folder)


def _of_model(
    model: ModelOrPipeline, whole: Dataset, test: Dataset | None, **options: Any
) -> _Trial:
    parser = pipeline_of(model, **options).parser
    seen = parser.saved.seen_among(whole.name, whole.stems)
    if test is None:
        test = whole.subset(stem for stem in whole.stems if stem not in seen)
        if test and (trained_on := sorted(seen.intersection(whole.stems))):
            say(f"Left out, since the model was trained on them: {name_some(trained_on)}")
    if not test:
        raise FacadeError(f"no photo of {whole.name} is left to test on; name a split")
    if leaked := sorted(seen.intersection(test.stems)):
        warn(f"Not a test score: the model was trained on {name_some(leaked)}")
    _name_missing_classes(parser.classes, whole)
    say(f"Scoring {len(test)} photos of {whole.name} on {parser}")
    return _Trial(predictor(parser, whole), test, parser.fingerprint(), parser.photos_at_once)


def _of_masks(
    path: Path, whole: Dataset, test: Dataset | None, refine: str = "none", **model_options: Any
) -> _Trial:
    if model_options:
        raise FacadeError(
            "saved masks cannot be run again: scales, flips and model options need --model"
        )
    folder = MaskFolder(path, whole.classes, colours=whole.colours)
    stems = masks_of_stems(whole.stems, folder.stems)
    if not stems:
        raise FacadeError(f"{path}: no mask is named after a photo of {whole.name}")
    if test is None:
        test = whole.subset(stems)
        if unlabelled := sorted(set(folder.stems) - set(stems.values())):
            say(f"Left out, since {whole.name} has no labels for them: {name_some(unlabelled)}")
    if missing := [stem for stem in test.stems if stem not in stems]:
        raise FacadeError(f"{path}: no mask for {name_some(missing)}")
    _name_missing_classes(folder.own_classes, whole)
    table = match_classes(folder.own_classes, whole.classes)

    def read(stem: str, example: Example) -> np.ndarray:
        labels = folder.read_own(stems[stem], example.labels.shape)
        if refine != "none":
            labels = lafr.revise(example.photo, labels, folder.own_classes, rule=refine).labels
        return table.take(labels)

    say(f"Scoring {len(test)} masks of {whole.name}, with revision: {refine}")
    changed = max(folder.path(stems[stem]).stat().st_mtime for stem in test.stems)
    return _Trial(read, test, (path.name, changed, refine))


def _name_missing_classes(predicted: Sequence[str], dataset: Dataset) -> None:
    known = set(map(class_key, predicted))
    if missing := [name for name in dataset.classes if class_key(name) not in known]:
        names = name_some(missing, limit=8)
        warn(f"No predicted class has the name of {names}, which will score 0")
