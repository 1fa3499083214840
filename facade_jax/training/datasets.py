"""The photos that a config names."""

import dataclasses

from ml_collections import ConfigDict

from facade_jax.data.cutout_sources import open_cutouts
from facade_jax.data.datasets import Dataset, join_photos, open_dataset
from facade_jax.data.splits import Split, split_dataset
from facade_jax.errors import FacadeError


def labelled_split(data: ConfigDict) -> Split:
    if data.more_photos:
        raise FacadeError("config.data.more_photos has no labels, so only an MAE can use it")
    dataset = open_dataset(data.dataset, data.root)
    if not dataset.classes:
        raise FacadeError(f"the {dataset.name} dataset has no labels, so only an MAE can use it")
    if data.cutouts:
        dataset = dataclasses.replace(dataset, cutouts=open_cutouts(data.cutouts))
    return _split(dataset, data)


def unlabelled_split(data: ConfigDict) -> Split:
    """The training photos of the dataset and of each of `more_photos`, and never a test photo."""
    split = _split(open_dataset(data.dataset, data.root, with_labels=False), data)
    parts = [split.train]
    for source in filter(None, data.more_photos.split(",")):
        name, _, root = source.partition("=") if "=" in source else ("photos", "", source)
        parts.append(
            split_dataset(open_dataset(name.strip(), root.strip(), with_labels=False)).train
        )
    return split._replace(train=join_photos(parts))


def _split(dataset: Dataset, data: ConfigDict) -> Split:
    return split_dataset(
        dataset, data.split_file, data.split, data.folds, data.split_seed, data.validation
    )
