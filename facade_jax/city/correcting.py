"""A district's wall as a facade, so that the report corrects both alike."""

import dataclasses

import numpy as np

from facade_jax.city.district import Opening, WallMeasures
from facade_jax.city.overlaying import CELLS_A_METRE
from facade_jax.facade.cells import areas_of, share_of
from facade_jax.facade.correcting import check_of, redrawn
from facade_jax.facade.corrections import Correction
from facade_jax.facade.layout import Areas, Box, Element, Facade
from facade_jax.lafr.elements import visibility_of

_USUAL_HEIGHT = 10
"""In metres, of a wall that has no drawing. It only tells that wall again in a later run."""


def as_facade(measures: WallMeasures, length: float) -> Facade:
    """Its view is the wall's drawing, and its "photo" the wall in metres from the left foot."""
    wall = Box(0, 0, max(1, round(length * CELLS_A_METRE)), _USUAL_HEIGHT * CELLS_A_METRE)
    size, areas, elements = (int(wall.right), int(wall.bottom)), Areas(0, 0, 0, 0, 0), []
    if drawing := measures.drawing:
        wall, size, (surfaces, hidden) = drawing.wall, drawing.cells[:2], drawing.cells.unpacked()
        areas = areas_of(surfaces, hidden)
        for kind, *sides in measures.openings:
            left, bottom, right, top = (round(side * CELLS_A_METRE) for side in sides)
            box = Box(left, int(wall.bottom) - top, right, int(wall.bottom) - bottom)
            share = share_of(box, hidden)
            elements.append(
                Element(kind, box, box.corners.tolist(), [], 1, share, visibility_of(share))
            )
    frame: list[list[float]] = [[CELLS_A_METRE, 0, 0], [0, -CELLS_A_METRE, wall.bottom], [0, 0, 1]]
    return Facade(*size, frame, 0, wall, [], elements, [], [], areas, 0, "not needed", [])


def corrected_wall(measures: WallMeasures, facade: Facade, correction: Correction) -> WallMeasures:
    """With its windows and edges corrected, but without the rest of the correction."""
    if not (correction.is_drawn and measures.drawing):
        return measures
    now = redrawn(facade, measures.drawing.cells, correction, np.ndarray.tolist)
    openings = (
        Opening(x.kind, *(side / CELLS_A_METRE for side in _from_foot(x.box, now.wall.bottom)))
        for x in now.elements
    )
    is_resized = now.wall.height != facade.wall.height
    return dataclasses.replace(
        measures,
        window_wall_ratio=now.areas.windows / now.areas.gross if now.areas.gross else None,
        openings=tuple(sorted(openings)),
        set_height=now.wall.height / CELLS_A_METRE if is_resized else None,
    )


def reviewed_wall(measures: WallMeasures, correction: Correction) -> WallMeasures:
    """A rejected wall is as good as unseen."""
    check = check_of(correction)
    if check.review == "rejected":
        kept = {name: getattr(measures, name) for name in ("views", "seen_share", "flags")}
        return WallMeasures(**kept, check=check)
    storeys, height = check.storeys or measures.storeys, check.height or measures.set_height
    return dataclasses.replace(measures, storeys=storeys, set_height=height, check=check)


def _from_foot(box: Box, foot: float) -> tuple[float, ...]:
    return box.left, foot - box.bottom, box.right, foot - box.top
