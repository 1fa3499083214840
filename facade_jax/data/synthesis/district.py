"""A district of perimeter blocks with side streets, alleys and trees, in metres east and north."""

import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from facade_jax.data.synthesis.building import paint_building
from facade_jax.data.synthesis.canvas import CLASSES, Canvas
from facade_jax.data.synthesis.lighting import choose_light, illuminate
from facade_jax.data.synthesis.plan import plan_building
from facade_jax.data.synthesis.style import choose_style
from facade_jax.data.synthesis.trees import render_tree

PIXELS_A_METRE = 36
KERB = 3.5
"""How far the trees stand from the houses."""


@dataclasses.dataclass(frozen=True, eq=False)
class Front:
    """A picture of a wall, from its left end to its right and from the eaves to the ground."""

    photo: np.ndarray
    labels: np.ndarray
    """Indices into `CLASSES`."""
    length: float
    height: float
    """In metres. It is stretched a little to fit a house."""
    storeys: int | None = None


@dataclasses.dataclass(frozen=True, eq=False)
class House:
    id: str
    corners: np.ndarray
    """(4, 2), counter-clockwise. Side n runs from corner n, its left end, to the next."""
    height: float
    fronts: list[Front]


class Tree(NamedTuple):
    place: np.ndarray
    height: float
    picture: np.ndarray


class Town(NamedTuple):
    houses: list[House]
    trees: list[Tree]
    stops: np.ndarray
    """(n, 3): the east, the north and the heading in degrees of places along the streets."""


def render_front(rng: np.random.Generator) -> Front:
    plan, style, light = plan_building(rng), choose_style(rng), choose_light(rng)
    wall = plan.wall
    size = round(wall.height * PIXELS_A_METRE), round(wall.width * PIXELS_A_METRE)
    paint_building(canvas := Canvas(wall, size), plan, rng, style, light)
    illuminate(canvas, rng, light)
    return Front(canvas.photo, canvas.labels, wall.width, wall.height, len(plan.floors) + 1)


def plan_town(
    rng: np.random.Generator,
    fronts: Sequence[Front],
    blocks: tuple[int, int] = (2, 2),
    sides: tuple[float, float] = (45, 75),
    spacing: float = 10,
    tree_share: float = 0.5,
) -> Town:
    """Blocks whose `sides` lie in a range. A share of the places along each kerb has a tree."""
    spans = [_spans(rng, count, sides) for count in blocks]
    # Streets run in no compass direction, and meet at no right angle.
    turn, skew = rng.uniform(0, 2 * math.pi), rng.uniform(-0.2, 0.2)
    angles = turn, turn + math.pi / 2 + skew
    axes = np.array([(math.cos(x), math.sin(x)) for x in angles])

    houses: list[House] = []
    for across, along in itertools.product(*spans):
        for box, is_street in _lots(rng, across, along):
            corners = np.array(shapely.box(*box).exterior.coords)[[3, 0, 1, 2]] @ axes
            houses.append(_house(rng, f"{len(houses) + 1:04}", corners, is_street, fronts))

    pictures = [render_tree(rng, 360) for _ in range(6 if tree_share else 0)]
    stops, trees = [], []
    for axis in (0, 1):
        runs, flip = spans[1 - axis], slice(None, None, -1 if axis else 1)
        heading = math.degrees(math.atan2(*axes[1 - axis]))
        for (_, near), (far, _) in itertools.pairwise(spans[axis]):
            for at in np.arange(runs[0][0] + spacing / 2, runs[-1][1], spacing):
                place = np.array([(near + far) / 2 + rng.uniform(-2, 2), at])[flip] @ axes
                stops.append((*place, (heading + rng.normal(0, 4)) % 360))
            for kerb, run in itertools.product((near + KERB, far - KERB), runs):
                for at in np.arange(run[0] + rng.uniform(2, 8), run[1], 10):
                    if rng.random() < tree_share:
                        place, height = np.array([kerb, at])[flip] @ axes, rng.uniform(7, 12)
                        trees.append(Tree(place, height, pictures[rng.integers(len(pictures))]))
    return Town(houses, trees, np.array(stops))


def _spans(
    rng: np.random.Generator, count: int, sides: tuple[float, float]
) -> list[tuple[float, float]]:
    """Where each block starts and ends along one axis, with streets between."""
    edges = np.cumsum([(rng.uniform(15, 24), rng.uniform(*sides)) for _ in range(count)])
    return [(low, high) for low, high in (edges - edges.mean()).reshape(-1, 2)]


def _lots(
    rng: np.random.Generator, across: tuple[float, float], along: tuple[float, float]
) -> Iterator[tuple[list[float], list[bool]]]:
    """Each house's box, and which of its sides face a street: south, east, north and west."""
    columns, rows = (_cuts(rng, *span) for span in (across, along))
    for column, row in itertools.product(range(len(columns) - 1), range(len(rows) - 1)):
        is_street = [row == 0, column == len(columns) - 2, row == len(rows) - 2, column == 0]
        box = [columns[column], rows[row], columns[column + 1], rows[row + 1]]
        if sum(is_street) == 1:
            side, inwards = is_street.index(True), (1, -1, -1, 1)
            edge = (1, 2, 3, 0)  # Of the box, for each side.
            if rng.random() < 0.2:  # Set back from the street.
                box[edge[side]] += inwards[side] * rng.uniform(0.5, 2)
            if rng.random() < 0.2:  # Beside an alley.
                box[edge[side - 1]] += inwards[side - 1] * rng.uniform(2.5, 4)
        if any(is_street):
            yield box, is_street


def _cuts(rng: np.random.Generator, low: float, high: float) -> list[float]:
    widths = rng.uniform(0.7, 1.3, max(1, round((high - low) / 16)))
    return [low, *(low + np.cumsum(widths) / widths.sum() * (high - low))]


def _house(
    rng: np.random.Generator,
    name: str,
    corners: np.ndarray,
    is_street: list[bool],
    fronts: Sequence[Front],
) -> House:
    lengths = np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1)
    sizes = np.log([(x.length, x.height) for x in fronts])

    def fitting(*size: float) -> Front:
        misfits = abs(sizes[:, : len(size)] - np.log(size)).sum(axis=1)
        return fronts[int(np.argmin(misfits + rng.uniform(0, 0.35, len(fronts))))]

    main = fitting(lengths[first := is_street.index(True)])
    height = main.height * math.sqrt(lengths[first] / main.length)
    colour = np.median(main.photo[main.labels == CLASSES.index("wall")], axis=0)
    plaster = (colour * rng.uniform(0.72, 0.8, (24, 24, 1))).astype(np.uint8)
    blank = Front(plaster, np.full((24, 24), CLASSES.index("wall"), np.uint8), 1, 1)
    own = [
        fitting(x, height) if faces else blank for x, faces in zip(lengths, is_street, strict=True)
    ]
    own[first] = main
    return House(name, corners, height, own)
