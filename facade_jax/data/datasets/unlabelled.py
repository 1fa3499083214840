"""Photos without labels, for pre-training: from a folder, or gathered from other datasets."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facade_jax.data.datasets.dataset import Dataset
from facade_jax.data.example import Example
from facade_jax.imaging.image_files import find_photos, read_photo
from facade_jax.imaging.results import without_results
from facade_jax.vocabulary import IGNORE


def unlabelled_example(photo: np.ndarray) -> Example:
    return Example(photo, np.full(photo.shape[:2], IGNORE, np.uint8))


def open_photos(root: Path) -> Dataset:
    """Every photo under `root`. A stem is its path from there, with an extension if needed."""
    paths = [path.relative_to(root) for path in without_results(find_photos([root]), "painted")]
    uses = Counter([*paths, *(path.with_suffix("") for path in paths)])
    files = {
        (path if uses[path.with_suffix("")] > 1 else path.with_suffix("")).as_posix(): root / path
        for path in paths
    }
    stems = tuple(sorted(files))
    return Dataset(
        "photos",
        (),
        stems,
        lambda stem: unlabelled_example(read_photo(files[stem])),
        parts={"train": stems},
        photo_files=files,
    )


def join_photos(datasets: Sequence[Dataset]) -> Dataset:
    """All the photos of `datasets`, without their labels. Pass training parts, not whole sets."""
    sources = {
        f"{number}-{dataset.name}/{stem}": (dataset, stem)
        for number, dataset in enumerate(datasets, start=1)
        for stem in dataset.stems
    }

    def read_example(joined_stem: str) -> Example:
        dataset, stem = sources[joined_stem]
        return unlabelled_example(dataset.photo(stem))

    return Dataset("photos", (), tuple(sources), read_example, parts={"train": tuple(sources)})
