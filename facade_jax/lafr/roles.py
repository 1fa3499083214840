"""Which classes the revision changes, and which it may paint over."""

from collections.abc import Sequence

import numpy as np

from facade_jax.errors import FacadeError
from facade_jax.vocabulary import (
    ELEMENTS,
    IGNORE,
    OCCLUDERS,
    STREET_FURNITURE,
    class_key,
    classes_among,
)


def named_targets(targets: Sequence[str], classes: Sequence[str]) -> list[int]:
    """The indices of the classes that the user asked to revise."""
    names = [targets] if isinstance(targets, str) else list(targets)
    keys = list(map(class_key, classes))
    for name in names:
        if class_key(name) not in keys:
            raise FacadeError(f"cannot revise {name!r}: the classes are {', '.join(classes)}")
    return sorted({keys.index(class_key(name)) for name in names})


def paintable_table(
    classes: Sequence[str], targets: Sequence[int], bordering: np.ndarray
) -> np.ndarray:
    """bool (256,): the labels that an element is set in, and so may grow over.

    `bordering` holds the labels along the elements' outlines. If no class is named as a wall,
    the commonest of them stands for it.
    """
    table = np.zeros(256, bool)
    table[classes_among({"wall", "roof"}, classes)] = True
    if not classes_among({"wall"}, classes):
        counts = np.bincount(bordering, minlength=256)
        in_front = classes_among(OCCLUDERS | STREET_FURNITURE | ELEMENTS, classes)
        counts[[IGNORE, *targets, *in_front]] = 0
        table[counts.argmax()] |= counts.any()
    table[list(targets)] = False
    return table
