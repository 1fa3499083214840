"""What the revision makes of a class, judging by its name."""

from collections.abc import Collection, Sequence

import numpy as np

from facade_jax.data.classes import class_key
from facade_jax.data.example import IGNORE
from facade_jax.errors import FacadeError

WINDOWS = frozenset({"window", "windows"})
DOORS = frozenset({"door", "doors"})
BALCONIES = frozenset({"balcony", "balconies", "balcony-fence"})
SHOPS = frozenset({"shop", "shops"})
ELEMENTS = WINDOWS | DOORS | BALCONIES | SHOPS

_WALLS = frozenset({"wall", "walls", "facade", "façade", "building", "buildings"})
_SURFACES = _WALLS | {"roof", "roofs"}
_IN_FRONT = BALCONIES | {"tree", "trees", "vegetation", "car", "people", "person", "sign", "fence"}


def classes_among(names: Collection[str], classes: Sequence[str]) -> list[int]:
    """The indices of the classes that have one of these lower-case names."""
    return [index for index, name in enumerate(classes) if class_key(name) in names]


def named_targets(targets: Sequence[str], classes: Sequence[str]) -> list[int]:
    """The indices of the classes that the user asked to revise."""
    names = [targets] if isinstance(targets, str) else list(targets)
    for name in names:
        if not classes_among({class_key(name)}, classes):
            raise FacadeError(f"cannot revise {name!r}: the classes are {', '.join(classes)}")
    return classes_among(set(map(class_key, names)), classes)


def surface_table(
    classes: Sequence[str], targets: Sequence[int], bordering: np.ndarray
) -> np.ndarray:
    """bool (256,): the labels that an element is set in, and so may grow over.

    `bordering` holds the labels along the elements' outlines. If no class is named as a wall,
    the commonest of them stands for it.
    """
    table = np.zeros(256, bool)
    table[classes_among(_SURFACES, classes)] = True
    if not classes_among(_WALLS, classes):
        counts = np.bincount(bordering, minlength=256)
        counts[[IGNORE, *targets, *classes_among(_IN_FRONT | ELEMENTS, classes)]] = 0
        table[counts.argmax()] |= counts.any()
    table[list(targets)] = False
    return table
