"""Training batches, made ahead of time on threads. Each is a function of (seed, step)."""

import functools
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from facade_jax.data.augment import Augmentation, augment
from facade_jax.data.datasets import Dataset
from facade_jax.data.example import IGNORE, Example
from facade_jax.data.occluders import presumed_occlusion, procedural_tree, without_labels_behind
from facade_jax.data.scaling import resize_example, working_size
from facade_jax.threads import map_ahead

CACHE_BYTES = 2 << 30
"""For decoded photos. A dataset that fits is read only once."""


class Batch(NamedTuple):
    photos: np.ndarray
    labels: np.ndarray
    occlusion: np.ndarray
    seeds: np.ndarray
    """One for each example, for a task's own randomness."""
    labelled_share: np.ndarray
    """Of all the batch's pixels, repeated for each example. Dividing by it makes a loss the
    same mean over labelled pixels however the batch is later dealt out."""
    occlusion_share: np.ndarray


class Loader:
    def __init__(
        self,
        dataset: Dataset,
        augmentation: Augmentation,
        batch_size: int,
        seed: int,
        heights: tuple[int, int],
        finish: Callable[[Example, np.random.Generator], Example] | None = None,
    ) -> None:
        """`finish` turns each crop into what a task other than parsing learns from."""
        self.dataset, self.augmentation, self._finish = dataset, augmentation, finish
        self.batch_size, self.seed, self.heights = batch_size, seed, heights
        self._stems = [stem for stem in dataset.stems for _ in range(dataset.repeats.get(stem, 1))]
        typical_bytes = 5 * heights[1] ** 2
        self._example = functools.lru_cache(CACHE_BYTES // typical_bytes)(self._read)
        self._order = functools.lru_cache(4)(self._shuffle)

    def batch(self, step: int) -> Batch:
        first = step * self.batch_size
        places = range(first, first + self.batch_size)
        photos, labels, occlusion = map(np.stack, zip(*map(self._crop, places), strict=True))
        seeds = np.random.SeedSequence([self.seed, 2, step]).generate_state(self.batch_size)
        return Batch(photos, labels, occlusion, seeds, _share(labels), _share(occlusion))

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        return map_ahead(self.batch, range(start, stop), workers=min(16, os.cpu_count() or 1))

    def _crop(self, place: int) -> Example:
        epoch, position = divmod(place, len(self._stems))
        example = self._example(self._stems[self._order(epoch)[position]])
        rng = np.random.default_rng([self.seed, 1, place])
        cutouts = self.dataset.cutouts or procedural_tree
        crop = augment(example, self.augmentation, rng, cutouts, self.dataset.classes)
        crop = without_labels_behind(crop, self.dataset.classes)
        return self._finish(crop, rng) if self._finish else crop

    def _shuffle(self, epoch: int) -> np.ndarray:
        return np.random.default_rng([self.seed, 0, epoch]).permutation(len(self._stems))

    def _read(self, stem: str) -> Example:
        example = self.dataset.example(stem)
        example = resize_example(example, working_size(example.photo.shape, self.heights))
        if example.occlusion is None and self.augmentation.occluder_probability:
            return example._replace(occlusion=presumed_occlusion(example, self.dataset.classes))
        return example


def _share(masks: np.ndarray) -> np.ndarray:
    known = max(1, int(np.count_nonzero(masks != IGNORE)))
    return np.full(len(masks), known / masks.size, np.float32)


def height_range(dataset: Dataset, samples: int = 128) -> tuple[int, int]:
    """The lowest and the highest of the dataset's photos, from an even sample of them."""
    stems = dataset.stems[:: -(-len(dataset) // samples)]
    heights = [len(dataset.labels(stem)) for stem in stems]
    return min(heights), max(heights)
