"""A wall as a tree of splits: into floors, then tiles, and then round each opening."""

import itertools
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from facade_jax.building.parts import Part

ACROSS, UP = 0, 1
FEW = 64


class Branch(NamedTuple):
    axis: int
    pieces: tuple[tuple[int, "Tree"], ...]
    """Each one's size and shape, from the left or from the bottom."""


Tree = Branch | str
"""A leaf is the kind of what fills it."""


def split(region: Part, parts: Sequence[Part], axis: int = UP, is_stuck: bool = False) -> Tree:
    """The region's own kind fills what the parts leave. Equal floors and tiles compare equal."""
    if not parts:
        return region.kind
    if len(parts) == 1:
        return _framed(region, parts[0])
    blocks, (low, high) = _blocks(parts, axis), region.span(axis)
    if len(blocks) == 1 and not is_stuck:
        return split(region, parts, 1 - axis, is_stuck=True)
    if len(blocks) == 1:
        cuts = [_cheapest_cut(parts, axis)]
    else:
        cuts = [(end + start) // 2 for (_, end), (start, _) in itertools.pairwise(blocks)]
        # The outer tiles get the margins of their neighbours, and so can repeat with them.
        first, last = sum(blocks[0]) - cuts[0], sum(blocks[-1]) - cuts[-1]
        cuts += [at for at in (first, last) if low < at < high]

    edges = sorted([low, *cuts, high])
    spans = list(itertools.pairwise(edges))
    within: list[list[Part]] = [[] for _ in spans]
    for part in parts:
        start, end = part.span(axis)
        for at in range(bisect_right(edges, start) - 1, bisect_left(edges, end)):
            within[at].append(part.within(axis, *spans[at]))
    pieces = (
        (end - start, split(region.within(axis, start, end), own, 1 - axis))
        for (start, end), own in zip(spans, within, strict=True)
    )
    return Branch(axis, tuple(pieces))


def _framed(region: Part, part: Part) -> Tree:
    shape: Tree = part.kind
    for axis in (UP, ACROSS):
        (low, high), (start, end) = region.span(axis), part.span(axis)
        pieces = (start - low, region.kind), (end - start, shape), (high - end, region.kind)
        if end - start < high - low:
            shape = Branch(axis, tuple(piece for piece in pieces if piece[0]))
    return shape


def _blocks(parts: Sequence[Part], axis: int) -> list[tuple[int, int]]:
    """The stretches of the axis that the parts cover."""
    blocks: list[tuple[int, int]] = []
    for start, end in sorted(part.span(axis) for part in parts):
        if blocks and start < blocks[-1][1]:
            blocks[-1] = blocks[-1][0], max(end, blocks[-1][1])
        else:
            blocks.append((start, end))
    return blocks


def _cheapest_cut(parts: Sequence[Part], axis: int) -> int:
    """Parts that interlock have to be cut: at the edge of one, through the fewest others."""
    starts, ends = map(sorted, zip(*(part.span(axis) for part in parts), strict=True))
    places = sorted({*starts, *ends})[1:-1]
    if len(parts) > FEW:
        # The cheapest cuts only trim a crowd's rim, one part for each level of the tree.
        places = places[len(places) // 4 : len(places) - len(places) // 4]
    return min(places, key=lambda at: bisect_left(starts, at) - bisect_right(ends, at))
