"""A named set of examples, each read only when it is asked for."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from facade_jax.data.example import HIDDEN, Example
from facade_jax.errors import FacadeError, name_some
from facade_jax.imaging.image_files import read_photo
from facade_jax.vocabulary import IGNORE


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    name: str
    classes: tuple[str, ...]
    stems: tuple[str, ...]
    read_example: Callable[[str], Example]
    read_labels: Callable[[str], np.ndarray] | None = None
    """A cheaper way to the labels than reading the whole example, if there is one."""
    parts: Mapping[str, tuple[str, ...]] = dataclasses.field(default_factory=dict)
    """The dataset's own split, if it has one: the stems of "train" and of each other part."""
    photo_files: Mapping[str, Path] = dataclasses.field(default_factory=dict)
    """Where each photo is, for those that are files."""
    unions: tuple[tuple[str, ...], ...] = ()
    """The labels after the classes' own. Each says that a pixel is one of these classes."""
    repeats: Mapping[str, int] = dataclasses.field(default_factory=dict)
    """How often an epoch visits a photo, if not once."""
    cutouts: Callable[[np.random.Generator], np.ndarray] | None = None
    """Draws an occluder to paste, if the dataset brings its own."""
    after_pasting: Callable[[Example], Example] | None = None
    """Brings a crop with pasted occluders into line with how the dataset labels real ones."""
    colours: np.ndarray | None = None
    """uint8 (classes, 3), if it declares the colours of its masks."""

    def __len__(self) -> int:
        return len(self.stems)

    def __contains__(self, stem: object) -> bool:
        return stem in self._stem_set

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {len(self)} photos, {len(self.classes)} classes)"

    def example(self, stem: str) -> Example:
        self._require([stem])
        return self.read_example(stem)

    def photo(self, stem: str) -> np.ndarray:
        self._require([stem])
        if stem in self.photo_files:
            return read_photo(self.photo_files[stem])
        return self.read_example(stem).photo

    def labels(self, stem: str) -> np.ndarray:
        self._require([stem])
        return self.read_labels(stem) if self.read_labels else self.read_example(stem).labels

    def sample(self, most: int) -> tuple[str, ...]:
        """Evenly spaced stems."""
        return self.stems[:: max(1, -(-len(self) // most))]

    def subset(self, stems: Iterable[str]) -> "Dataset":
        """The same dataset with only these stems, in the order given."""
        kept = dict.fromkeys(stems)
        self._require(kept)
        parts = {
            part: tuple(stem for stem in members if stem in kept)
            for part, members in self.parts.items()
        }
        return dataclasses.replace(self, stems=tuple(kept), parts=parts)

    def only_hidden(self) -> "Dataset":
        """The same dataset, unlabelled wherever the facade is not known to be hidden."""

        def read_example(stem: str) -> Example:
            example = self.read_example(stem)
            if example.occlusion is None:
                raise FacadeError(f"the {self.name} dataset does not say what is hidden")
            labels = np.where(example.occlusion == HIDDEN, example.labels, np.uint8(IGNORE))
            return example._replace(labels=labels)

        return dataclasses.replace(self, read_example=read_example, read_labels=None)

    @cached_property
    def _stem_set(self) -> frozenset[str]:
        return frozenset(self.stems)

    def _require(self, stems: Iterable[str]) -> None:
        if missing := [stem for stem in stems if stem not in self]:
            raise FacadeError(f"the {self.name} dataset has no {name_some(missing)}")
