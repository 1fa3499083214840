"""What each of a model's classes is to a facade, judging by its name."""

from collections.abc import Sequence

import numpy as np

from facade_jax.data.classes import class_key
from facade_jax.data.example import OCCLUDER_CLASSES
from facade_jax.data.hiding import NOT_FACADE
from facade_jax.errors import FacadeError
from facade_jax.lafr.roles import BALCONIES, DOORS, SHOPS, WINDOWS, classes_among

KINDS = {"window": WINDOWS, "door": DOORS, "balcony": BALCONIES, "shop": SHOPS}
ELSEWHERE, WALL, WINDOW, SHOP, OUTSIDE = range(5)
"""What a pixel counts as. WALL includes doors and balconies, and OUTSIDE is beyond the photo."""

_NOT_WALL = {*NOT_FACADE, *OCCLUDER_CLASSES, "roof", "roofs", "chimney", "fence", "ground", "road"}


def kind_of(class_name: str) -> str | None:
    return next((kind for kind, names in KINDS.items() if class_key(class_name) in names), None)


def surface_table(classes: Sequence[str]) -> np.ndarray:
    """uint8 (256,). A class that is not known here, such as a cornice, is taken for wall."""
    if not classes_among(WINDOWS, classes):
        raise FacadeError(f"a survey needs a window class, but the model has {', '.join(classes)}")
    table = np.full(256, ELSEWHERE, np.uint8)
    for index, name in enumerate(classes):
        if class_key(name) not in _NOT_WALL and not name.endswith("infrastructure"):
            table[index] = {"window": WINDOW, "shop": SHOP}.get(kind_of(name) or "", WALL)
    return table


def is_gross(surfaces: np.ndarray) -> np.ndarray:
    return (surfaces != ELSEWHERE) & (surfaces != OUTSIDE)
