"""What each of a model's classes is to a facade, judging by its name."""

from collections.abc import Sequence

import numpy as np

from facade_jax.data.classes import class_key
from facade_jax.data.example import OCCLUDER_CLASSES
from facade_jax.data.hiding import NOT_FACADE
from facade_jax.errors import FacadeError
from facade_jax.lafr.roles import BALCONIES, DOORS, SHOPS, WINDOWS, classes_among

KINDS = {"window": WINDOWS, "door": DOORS, "balcony": BALCONIES, "shop": SHOPS}
WALL, WINDOW, SHOP, ROOF, ELSEWHERE, OUTSIDE = range(6)
"""What a pixel counts as. WALL includes doors and balconies, and OUTSIDE is beyond the photo."""

ROOFS = frozenset({"roof", "roofs", "chimney"})
_NOT_WALL = {*NOT_FACADE, *OCCLUDER_CLASSES, *ROOFS, "fence", "ground", "road"}


def is_wall_class(name: str) -> bool:
    """Whether it is wall, or set in one. A class that is not known here, such as a cornice, is."""
    return class_key(name) not in _NOT_WALL and not name.endswith("infrastructure")


def kind_of(class_name: str) -> str | None:
    return next((kind for kind, names in KINDS.items() if class_key(class_name) in names), None)


def surface_table(classes: Sequence[str]) -> np.ndarray:
    """uint8 (256,): what each label counts as."""
    if not classes_among(WINDOWS, classes):
        raise FacadeError(f"a window class is needed, but the classes are {', '.join(classes)}")
    table = np.full(256, ELSEWHERE, np.uint8)
    for index, name in enumerate(classes):
        if is_wall_class(name):
            table[index] = {"window": WINDOW, "shop": SHOP}.get(kind_of(name) or "", WALL)
        elif class_key(name) in ROOFS:
            table[index] = ROOF
    return table


def is_gross(surfaces: np.ndarray) -> np.ndarray:
    return surfaces <= SHOP
