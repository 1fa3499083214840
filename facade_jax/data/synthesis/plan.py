"""Where a building's floors, windows and balconies are, in metres."""

from dataclasses import dataclass

import numpy as np

from facade_jax.data.synthesis.canvas import Rect
from facade_jax.data.synthesis.chance import pick


@dataclass(frozen=True)
class Floor:
    box: Rect
    windows: list[Rect]
    """Whole openings, with any part that a railing stands in front of."""
    balconies: list[Rect]


@dataclass(frozen=True)
class Plan:
    wall: Rect
    roof: Rect
    ground_floor: Rect
    bays: list[Rect]
    """The ground floor, cut into one piece for each column of windows."""
    floors: list[Floor]
    window_widths: list[float]


def plan_building(rng: np.random.Generator) -> Plan:
    floor_count = int(rng.integers(2, 6))
    ground_height, floor_height = rng.uniform(3.7, 4.5), rng.uniform(2.9, 3.4)
    eaves = ground_height + floor_count * floor_height + 0.4
    ridge = eaves + rng.uniform(1.4, 3.4)

    bay_width = rng.uniform(2.5, 3.3)
    column_count = max(3, round(ridge * rng.uniform(0.62, 1.15) / bay_width))
    # Some columns are wider than the rest, symmetrically about the middle.
    wide = rng.random(column_count) < 0.12
    wide |= wide[::-1]
    window_widths = (bay_width * rng.uniform(0.4, 0.52) * np.where(wide, 1.5, 1)).tolist()
    edges = [0.3, *(0.3 + np.cumsum(bay_width * np.where(wide, 1.2, 1))).tolist()]
    bays = [Rect(edges[i], 0, edges[i + 1], ground_height) for i in range(column_count)]
    wall = Rect(0, 0, edges[-1] + 0.3, eaves)

    balcony_kinds = pick(
        rng, [("single", "single", "long"), ("none", "single", "middle", "long"), ("none", "some")]
    )
    head, sill = floor_height * rng.uniform(0.8, 0.85), rng.uniform(0.65, 0.95)
    floors = []
    for index in range(floor_count):
        level = ground_height + index * floor_height
        openings = [
            bay.grown((width - bay.width) / 2, 0).between(level + sill, level + head)
            for bay, width in zip(bays, window_widths, strict=True)
        ]
        spans = balcony_spans(rng, pick(rng, balcony_kinds), column_count)
        floors.append(_plan_floor(wall.between(level, level + floor_height), openings, spans))
    roof, ground_floor = wall.between(eaves, ridge), wall.between(0, ground_height)
    return Plan(wall, roof, ground_floor, bays, floors, window_widths)


def balcony_spans(rng: np.random.Generator, kind: str, count: int) -> list[range]:
    """The columns that each balcony of one floor serves."""
    singles = [range(column, column + 1) for column in range(count)]
    if kind == "single":
        return singles
    if kind == "some":
        return singles[int(rng.integers(2)) :: 2]
    if kind == "middle":
        return [range(count // 3, count - count // 3)]
    return [range(count)] if kind == "long" else []


def _plan_floor(box: Rect, openings: list[Rect], spans: list[range]) -> Floor:
    windows, balconies = list(openings), []
    for span in spans:
        for column in span:
            windows[column] = openings[column]._replace(bottom=box.bottom + 0.1)
        overhang = 0.16 if len(span) == 1 else 0.45
        left, right = openings[span[0]].left - overhang, openings[span[-1]].right + overhang
        balconies.append(Rect(left, box.bottom, right, box.bottom + 1.0))
    return Floor(box, windows, balconies)
