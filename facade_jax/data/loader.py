"""Training batches, made ahead of time on threads. Each is a function of (seed, step)."""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from facade_jax.data.augment import Augmentation, augment
from facade_jax.data.datasets import Dataset
from facade_jax.data.example import Example
from facade_jax.data.occluders import presumed_occlusion, procedural_tree, without_labels_behind
from facade_jax.errors import FacadeError, unexpected
from facade_jax.imaging.scaling import scaled_size, stretched_size, working_size
from facade_jax.threads import core_count, map_ahead
from facade_jax.vocabulary import IGNORE

CACHE_BYTES = 2 << 30
"""For decoded photos. A dataset that fits is read only once, and a much larger one is not kept."""


class Batch(NamedTuple):
    photos: np.ndarray
    labels: np.ndarray
    occlusion: np.ndarray
    seeds: np.ndarray
    """One for each example, for a task's own randomness."""
    labelled_share: np.ndarray
    """Of all the host's pixels, repeated for each example. Dividing by it makes a loss the
    same mean over labelled pixels however the batch is later dealt out."""
    occlusion_share: np.ndarray
    stopping: np.ndarray | None = None
    """1 for each example if its host has been asked to stop."""


class Loader:
    def __init__(
        self,
        dataset: Dataset,
        augmentation: Augmentation,
        batch_size: int,
        seed: int,
        heights: tuple[int, int],
        finish: Callable[[Example, np.random.Generator], Example] | None = None,
        host: tuple[int, int] = (0, 1),
        blend: bool = True,
        whole_photos: bool = False,
    ) -> None:
        """`finish` turns each crop into what a task other than parsing learns from.

        `host` is this one's number and how many there are. It reads only its share of each batch.
        A task that reads only the masks saves half the time by not having occluders `blend` in.
        `whole_photos` stretches each to the crop's shape, as inference will.
        """
        self._augment = functools.partial(augment, classes=dataset.classes, blend=blend)
        self.dataset, self.augmentation, self._finish = dataset, augmentation, finish
        self.batch_size, self.seed, self.heights = batch_size, seed, heights
        self._whole_photos = whole_photos
        self._stems = [stem for stem in dataset.stems for _ in range(dataset.repeats.get(stem, 1))]
        self._own = slice(host[0] * batch_size // host[1], (host[0] + 1) * batch_size // host[1])
        room = CACHE_BYTES // (5 * heights[1] ** 2)
        self._example = functools.lru_cache(room if len(dataset) <= 2 * room else 0)(self._read)
        self._order = functools.lru_cache(4)(self._shuffle)

    def batch(self, step: int) -> Batch:
        first = step * self.batch_size
        places = range(first, first + self.batch_size)[self._own]
        photos, labels, occlusion = map(np.stack, zip(*map(self._crop, places), strict=True))
        seeds = np.random.SeedSequence([self.seed, 2, step]).generate_state(self.batch_size)
        return Batch(photos, labels, occlusion, seeds[self._own], _share(labels), _share(occlusion))

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        return map_ahead(self.batch, range(start, stop), workers=min(16, core_count()))

    def _crop(self, place: int) -> Example:
        epoch, position = divmod(place, len(self._stems))
        stem = self._stems[self._order(epoch)[position]]
        rng = np.random.default_rng([self.seed, 1, place])
        cutouts = self.dataset.cutouts or procedural_tree
        try:
            crop = self._augment(self._example(stem), self.augmentation, rng, cutouts)
            crop = without_labels_behind(crop, self.dataset.classes)
            crop = mend(crop) if (mend := self.dataset.after_pasting) else crop
            return self._finish(crop, rng) if self._finish else crop
        except FacadeError:
            raise
        except (Exception, SystemExit) as error:  # Whatever ends a loader's thread.
            raise FacadeError(f"loading {stem} failed: {unexpected(error)}") from error

    def _shuffle(self, epoch: int) -> np.ndarray:
        return np.random.default_rng([self.seed, 0, epoch]).permutation(len(self._stems))

    def _read(self, stem: str) -> Example:
        example = self.dataset.example(stem)
        shape, crop = example.photo.shape, self.augmentation.crop
        if self._whole_photos:
            size = scaled_size(stretched_size(shape, crop), self.heights[1] / crop[0])
        else:
            size = working_size(shape, self.heights)
        example = example.resized(size)
        if example.occlusion is None and self.augmentation.occluder_probability:
            return example._replace(occlusion=presumed_occlusion(example, self.dataset.classes))
        return example


def _share(masks: np.ndarray) -> np.ndarray:
    known = max(1, int(np.count_nonzero(masks != IGNORE)))
    return np.full(len(masks), known / masks.size, np.float32)


def height_range(dataset: Dataset) -> tuple[int, int]:
    """The lowest and the highest of the dataset's photos, from an even sample of them."""
    heights = [len(dataset.labels(stem)) for stem in dataset.sample(128)]
    return min(heights), max(heights)
