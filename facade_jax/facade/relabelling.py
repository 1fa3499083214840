"""A facade after an edit of its photo's labels. It keeps its view, and all that was not edited."""

import dataclasses
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from facade_jax.facade.analysis import Found, element_of, roof_height_of
from facade_jax.facade.cells import Cells, areas_of, share_of
from facade_jax.facade.correcting import erase, in_their_lines
from facade_jax.facade.eaves import wall_of
from facade_jax.facade.edits import Edit, Outline, met_by
from facade_jax.facade.layout import Check, Element
from facade_jax.facade.placement import Placement
from facade_jax.facade.quality import with_hidden_flag
from facade_jax.facade.roofs import roofline_of
from facade_jax.facade.structure import without_specks
from facade_jax.facade.surfaces import OUTSIDE, SHOP, WINDOW, is_gross
from facade_jax.lafr.elements import visibility_of
from facade_jax.vocabulary import role_of

RELABELLED = Check(corrected=("labels",))
RIM = 2
"""The pixels by which what was counted for an element may pass its outline."""


def relabelled(
    found: Found, place: Placement, edit: Edit, table: np.ndarray, fills_view: bool
) -> Found | None:
    """None if no wall is left. `table` says what each label counts as."""
    facade, (before, was_hidden) = found.facade, found.cells.unpacked()
    outlines = [(x.kind, np.array(x.polygon)) for x in facade.elements]
    removed = [(name, place.to_view(points)) for name, points in edit.removed]
    gone = met_by(removed, outlines)
    staying = [x for at, x in enumerate(outlines) if at not in gone]

    surfaces = before.copy()
    for role, surface in (("window", WINDOW), ("shop", SHOP)):
        freed = _covered([*removed, *(outlines[at] for at in gone)], role, before.shape, RIM)
        freed &= (before == surface) & ~_covered(staying, role, before.shape)
        erase(surfaces, freed, facade.wall)
    is_repainted = place.of_mask(edit.repainted) & (before != OUTSIDE)
    painted = table[place.of_mask(edit.labels)]
    is_reshaped = (
        is_repainted & (painted != WINDOW) & (is_gross(painted) != is_gross(surfaces))
    ).any()
    surfaces[is_repainted] = painted[is_repainted]
    hidden = was_hidden | place.of_mask(edit.hidden)
    if not is_gross(surfaces).any():
        return None

    drawn = [
        element_of(dataclasses.replace(x, polygon=place.to_view(x.polygon)), x.polygon)
        for x in edit.added
        if place.shows(x.polygon)
    ]
    counted = without_specks([*facade.elements, *drawn])
    drawn = [x for x in drawn if x in counted]
    for at, own in enumerate(drawn):
        if replaced := met_by([(own.kind, np.array(own.polygon))], outlines):
            old, gone = facade.elements[min(replaced)], gone | replaced
            drawn[at] = dataclasses.replace(own, floor=old.floor, column=old.column)
    if not (gone or drawn or (surfaces != before).any() or (hidden != was_hidden).any()):
        return found

    kept = [x for at, x in enumerate(facade.elements) if at not in gone]
    behind = hidden & ~was_hidden
    elements = [_behind(x, hidden) if share_of(x.box, behind) else x for x in kept]
    elements += [_behind(x, hidden) for x in drawn]
    elements, floors, columns = in_their_lines(elements, facade)
    areas, cells = areas_of(surfaces, hidden), Cells.of(surfaces, hidden)
    facade = dataclasses.replace(
        facade,
        elements=elements,
        floors=floors,
        columns=columns,
        areas=areas,
        check=RELABELLED,
        margin=None,
    )
    if is_reshaped and not fills_view:
        wall = wall_of(surfaces)
        outline, roof = place.to_photo(wall.corners), roof_height_of(surfaces, wall)
        facade = dataclasses.replace(facade, wall=wall, photo_polygon=outline, roof_height=roof)
        facade = dataclasses.replace(facade, roofline=roofline_of(surfaces, hidden, 0, len(hidden)))
    return found._replace(facade=with_hidden_flag(facade), cells=cells)


def _covered(
    outlines: Iterable[Outline], role: str, size: Sequence[int], rim: int = 0
) -> np.ndarray:
    mask = np.zeros(size, np.uint8)
    for name, points in outlines:
        if role_of(name) == role and len(points):
            cv2.fillPoly(mask, [np.floor(points).clip(-1e6, 1e6).astype(np.int32)], 1)
    return cv2.dilate(mask, np.ones((2 * rim + 1,) * 2, np.uint8)).view(bool)


def _behind(element: Element, hidden: np.ndarray) -> Element:
    share = share_of(element.box, hidden)
    return dataclasses.replace(element, hidden_share=share, visibility=visibility_of(share))
