"""The photos that a config names."""

import dataclasses
from typing import TYPE_CHECKING

import numpy as np

from facade_jax.data.cutouts import open_cutouts
from facade_jax.data.datasets import Dataset, join_photos, open_dataset
from facade_jax.data.example import label_counts
from facade_jax.data.splits import Split, split_dataset
from facade_jax.errors import FacadeError, name_some
from facade_jax.imaging.duplicates import same_files
from facade_jax.progress import warn
from facade_jax.threads import map_ahead, photo_threads
from facade_jax.vocabulary import IGNORE

if TYPE_CHECKING:  # The GPU benchmark imports the tasks without it.
    from ml_collections import ConfigDict

type Config = ConfigDict

SAMPLE = 24


def labelled_split(data: Config) -> Split:
    if data.more_photos:
        raise FacadeError("config.data.more_photos has no labels, so only an MAE can use it")
    dataset = open_dataset(data.dataset, data.root)
    if not dataset.classes:
        raise FacadeError(f"the {dataset.name} dataset has no labels, so only an MAE can use it")
    if data.cutouts:
        dataset = dataclasses.replace(dataset, cutouts=open_cutouts(data.cutouts))
    return _split(dataset, data)


def unlabelled_split(data: Config) -> Split:
    """The training photos of the dataset and of each of `more_photos`, and never a test photo."""
    split = _split(open_dataset(data.dataset, data.root, with_labels=False), data)
    parts = [split.train]
    for source in filter(None, data.more_photos.split(",")):
        name, _, root = source.partition("=") if "=" in source else ("photos", "", source)
        parts.append(
            split_dataset(open_dataset(name.strip(), root.strip(), with_labels=False)).train
        )
    return split._replace(train=join_photos(parts))


def check_cheaply(split: Split) -> None:
    """Reads a few labels, and looks for copied files. `data check` reads everything."""
    train, _, test = split
    if train.classes and train.photo_files:
        sample = map_ahead(train.labels, train.sample(SAMPLE), photo_threads(2))
        if np.count_nonzero(np.sum(list(map(label_counts, sample)), axis=0)[:IGNORE]) < 2:
            names = name_some(train.sample(SAMPLE))
            raise FacadeError(f"fewer than two classes are labelled in {names}; see `data check`")
    files = (
        [x.photo_files[stem] for stem in x.stems if stem in x.photo_files] for x in (train, test)
    )
    if copies := [f"{second} is {first}" for first, second in same_files(*files)]:
        warn(f"Not a test score, since it will be trained on test photos: {name_some(copies)}")


def _split(dataset: Dataset, data: Config) -> Split:
    return split_dataset(
        dataset, data.split_file, data.split, data.folds, data.split_seed, data.validation
    )
