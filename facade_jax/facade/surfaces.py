"""What each of a model's classes counts as, when a facade is measured."""

from collections.abc import Sequence

import cv2
import numpy as np

from facade_jax.errors import FacadeError
from facade_jax.imaging.classes import label_table
from facade_jax.imaging.pictures import coloured
from facade_jax.progress import warn_once
from facade_jax.vocabulary import ELEMENTS, IN_WALL, ROOFS, UNKNOWN, classes_among, role_of

WALL, WINDOW, SHOP, ROOF, ELSEWHERE, OUTSIDE = range(6)
"""What a pixel counts as. WALL includes doors and balconies, and OUTSIDE is beyond the photo."""
HIDDEN = 8
"""Added to a surface, where one array also says what is only the parser's guess."""
LEAST_SEEN = 0.1
"""A wall of which a smaller share shows is wholly hidden."""
_SURFACES = (
    dict.fromkeys(IN_WALL, WALL) | dict.fromkeys(ROOFS, ROOF) | {"window": WINDOW, "shop": SHOP}
)


def surface_table(classes: Sequence[str]) -> np.ndarray:
    """uint8 (256,): what each label counts as."""
    roles = list(map(role_of, classes))
    # If the wall were one of the unknown classes, every facade would be all window.
    for needed in ("window", "wall") if UNKNOWN in roles else ("window",):
        if needed not in roles:
            raise FacadeError(
                f"a {needed} class is needed, but the classes are {', '.join(classes)}"
            )
    if unknown := [name for name in classes if role_of(name) == UNKNOWN]:
        warn_once(
            f"these classes are not known, so they do not count as wall: {', '.join(unknown)}"
        )
    return label_table([_SURFACES.get(role, ELSEWHERE) for role in roles], ELSEWHERE)


def drawing_of(labels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """A mask in place of its photo. Trim has the wall's colour, lest it pass for a neighbour."""
    same, plain = np.arange(256, dtype=np.uint8), classes_among(IN_WALL - ELEMENTS, classes)
    same[plain] = (classes_among({"wall"}, classes) or plain)[:1]
    return coloured(cv2.LUT(labels, same), classes)


def is_gross(surfaces: np.ndarray) -> np.ndarray:
    return surfaces <= SHOP


def give_shops_their_glass(surfaces: np.ndarray) -> None:
    """A patch of window that shop front mostly surrounds is part of that."""
    windows = (surfaces == WINDOW).view(np.uint8)
    grown = cv2.dilate(windows, np.ones((5, 5), np.uint8))
    count, regions = cv2.connectedComponents(grown)
    rim = grown > windows
    shop = np.bincount(regions[rim], surfaces[rim] == SHOP, count)
    if (is_glass := shop > 0.4 * np.bincount(regions[rim], minlength=count)).any():
        surfaces[is_glass[regions.astype(np.intp)] & windows.view(bool)] = SHOP


def drop_strays(surfaces: np.ndarray, hidden: np.ndarray) -> None:
    """What is only guessed, and touches no building that is seen, lies on a lawn or in a tree."""
    is_built = surfaces <= ROOF
    count, regions = cv2.connectedComponents(is_built.view(np.uint8))
    pieces = regions.astype(np.intp)
    own = pieces[is_built]
    areas, seen = np.bincount(own, minlength=count), np.bincount(own, ~hidden[is_built], count)
    if (is_stray := (seen < LEAST_SEEN * areas) & (areas < areas.max())).any():
        surfaces[is_stray[pieces]] = ELSEWHERE
