"""A building's wings and porches as one closed solid, without its openings.

It is cut across wherever its outline bends. Between two cuts, one section is drawn out into the
next, and where two sections differ at a cut, a wall closes the gap.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from facade_jax.building.faces import Face, Point, edges_of, joined
from facade_jax.building.wings import Wing, wing_at

SEEN_PITCH = 0.1
"""A flatter slope is seen too nearly edge-on for the photo to be its texture."""
ROUNDING = 0.75

type Section = list[tuple[Point, Face]]
"""Up the front, over the roof and down the back: each point, and the face that starts there."""


def body_of(wings: Sequence[Wing], porches: Sequence[Wing], depth: int) -> list[Face]:
    cuts = sorted({x for wing in (*wings, *porches) for x in _bends(wing)})
    pairs = list(itertools.pairwise(cuts))
    starts, ends = (
        [_section(wings, porches, depth, pair[side], sum(pair) / 2) for pair in pairs]
        for side in (0, 1)
    )
    patches: dict[Face, list[list[Point]]] = defaultdict(list)
    left_of, right_of = {}, {}
    for x, before, after in zip(cuts, [[], *ends], [*starts, []], strict=True):
        left_of[x], right_of[x] = _meshed(*([point for point, _ in own] for own in (before, after)))
        gap = [[point for edge in own for point in edge[:-1]] for own in (left_of[x], right_of[x])]
        name = {cuts[0]: "left", cuts[-1]: "right"}.get(x, f"step {x}")
        patches[Face("wall", (), name, False)] += filter(None, [gap[0][::-1], gap[1]])
    for (left, right), section in zip(pairs, starts, strict=True):
        for (_, face), start, end in zip(section, right_of[left], left_of[right], strict=True):
            patches[face].append([*start[::-1], *end])
    faces = [x._replace(rings=[ring]) for x, own in patches.items() for ring in joined(own)]
    return _without_straight_corners(faces)


def _bends(wing: Wing) -> Iterator[int]:
    plain = {wing.left, wing.left + wing.hips[0], wing.right - wing.hips[1], wing.right}
    plain |= {x for gable in wing.gables for x in gable[:3]}
    yield from plain
    for ends in itertools.pairwise(sorted(plain)):
        if gable := wing.gable_at(sum(ends) / 2):
            first, last = gable.rise_at(np.array(ends)) - wing.ridge_at(np.array(ends))
            if first * last < 0:  # The gable rises out of the roof.
                yield round(ends[0] + (ends[1] - ends[0]) * first / (first - last))


def _section(
    wings: Sequence[Wing], porches: Sequence[Wing], depth: int, x: int, towards: float
) -> Section:
    """At `x`, on the side on which `towards` lies."""
    wing, porch = wing_at(wings, towards), wing_at(porches, towards)
    assert wing
    run = (wing.front + depth) / 2 if wing.run is None else wing.run
    front = _slope(wing, run, x, towards, f"{wing.left}")
    section: Section = [((x, 0, (porch or wing).front), _wall(porch or wing))]
    if porch:
        lean_to = _slope(porch, porch.front, x, towards, f"of porch {porch.left}")
        section += [*lean_to, ((x, lean_to[-1][0][1], wing.front), _wall(wing))]
    behind = wing._replace(gables=tuple(filter(wing.is_crossed_by, wing.gables)))
    mirrored = _slope(behind, run, x, towards, f"{wing.left}")
    back = [(x, y, wing.front - depth - z) for (_, y, z), _ in mirrored[::-1]]
    faces = _roof(f"back slope {wing.left}"), mirrored[0][1], Face("wall", (), "back", False)
    ground = (x, 0, -depth), Face("ground", (), "ground", False)
    return [*section, *front, *zip(back, faces, strict=True), ground]


def _slope(wing: Wing, run: float, x: int, towards: float, name: str) -> Section:
    """From the top of the wall, along any gable, and up the slope."""
    gable = wing.gable_at(towards)
    wall, ridge = float(gable.rise_at(x)) if gable else 0, float(wing.ridge_at(x))
    ridge = wall if ridge < wall + 2 else ridge
    over = top = _roof(f"roof {name}")
    if wing.ridge_at(towards) < wing.rise:
        top = _roof(f"hip {name} {'left' if towards < wing.left + wing.hips[0] else 'right'}")
    if gable:
        over = _roof(f"gable {name} {gable.left} {'left' if towards < gable.middle else 'right'}")
        top = over if gable.rise_at(towards) >= wing.ridge_at(towards) else top

    def point(rise: float) -> Point:
        inward = run * min(1, round(rise) / wing.rise) if wing.rise else 0
        return x, wing.eaves + round(rise), wing.front - round(inward)

    slope = Face("roof", (), f"slope {name}", wing.rise > SEEN_PITCH * run)
    start = x, wing.eaves + round(wall), wing.front
    return [(start, over), (point(wall), slope), (point(ridge), top)]


def _wall(wing: Wing) -> Face:
    return Face("wall", (), "projection" if wing.front else "front")


def _roof(surface: str) -> Face:
    return Face("roof", (), surface, False)


def _meshed(*sections: Sequence[Point]) -> list[list[list[Point]]]:
    """The edges of two sections at one cut, each with the points where the other meets it."""
    points = {point for section in sections for point in section}
    if all(sections):
        first, second = (shapely.LinearRing([point[1:] for point in own]) for own in sections)
        crossings = shapely.get_coordinates(first & second).round().astype(int).tolist()
        points |= {(sections[0][0][0], y, z) for y, z in crossings}
    ordered = sorted(points)

    def along(start: Point, end: Point) -> list[Point]:
        way, offsets = np.subtract(end, start), np.subtract(ordered, start)
        shares = offsets @ way / max(1, way @ way)
        misses = np.linalg.norm(offsets - shares[:, None] * way, axis=1)
        met = np.flatnonzero((shares > 0) & (shares < 1) & (misses < ROUNDING))
        return [start, *(ordered[at] for at in met[np.argsort(shares[met])]), end]

    return [list(itertools.starmap(along, edges_of(own))) if own else [] for own in sections]


def _without_straight_corners(faces: Sequence[Face]) -> list[Face]:
    """A point that only two faces share lies on the line between them."""
    owners = defaultdict(set)
    for at, face in enumerate(faces):
        for point in face.rings[0]:
            owners[point].add(at)
    return [x._replace(rings=[[p for p in x.rings[0] if len(owners[p]) > 2]]) for x in faces]
