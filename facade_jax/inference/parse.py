"""What a parser makes of one photo."""

import dataclasses

import numpy as np

from facade_jax import lafr


@dataclasses.dataclass(frozen=True, eq=False)
class Parse:
    labels: np.ndarray
    """uint8 (height, width) of the upright photo: indices into `classes`."""
    classes: tuple[str, ...]
    occlusion: np.ndarray
    """bool (height, width): where something hides the facade."""
    probabilities: np.ndarray
    """float32 (rows, columns, classes), at the model's working size and before revision."""
    revision: lafr.Revision = dataclasses.field(repr=False)

    @property
    def elements(self) -> list[lafr.Element]:
        """Each window, door, balcony and shop, as a polygon."""
        return list(self.revision.elements)

    @classmethod
    def of_mask(cls, photo: np.ndarray, labels: np.ndarray, classes: tuple[str, ...]) -> "Parse":
        """Labels from elsewhere, as they are: with nothing hidden, and no probabilities."""
        revision = lafr.revise(photo, labels, classes, rule="none")
        none = np.zeros((0, 0, len(classes)), np.float32)
        return cls(revision.labels, classes, np.zeros(labels.shape, bool), none, revision)
