"""A wall as a tree of splits: into floors, then tiles, and then round each opening."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from facade_jax.facade.building import Part

ACROSS, UP = 0, 1


class Split(NamedTuple):
    axis: int
    pieces: tuple[tuple[int, "Shape"], ...]
    """Each one's size and shape, from the left or from the bottom."""


Shape = Split | str
"""A leaf is the kind of what fills it."""


def split(region: Part, parts: Sequence[Part], axis: int = UP, is_stuck: bool = False) -> Shape:
    """The region's own kind fills what the parts leave. Equal floors and tiles compare equal."""
    if not parts:
        return region.kind
    if len(parts) == 1:
        return _framed(region, parts[0])
    blocks, (low, high) = _blocks(parts, axis), region.span(axis)
    if len(blocks) == 1 and not is_stuck:
        return split(region, parts, 1 - axis, is_stuck=True)
    if len(blocks) == 1:
        # They interlock, so one has to be cut in two.
        ends = {end for part in parts for end in part.span(axis)} - set(blocks[0])
        cuts = [min(sorted(ends), key=lambda at: sum(_crosses(x, axis, at) for x in parts))]
    else:
        cuts = [(end + start) // 2 for (_, end), (start, _) in itertools.pairwise(blocks)]
        # The outer tiles get the margins of their neighbours, and so can repeat with them.
        first, last = sum(blocks[0]) - cuts[0], sum(blocks[-1]) - cuts[-1]
        cuts += [at for at in (first, last) if low < at < high]

    pieces = []
    for start, end in itertools.pairwise(sorted([low, *cuts, high])):
        clipped = (part.within(axis, start, end) for part in parts)
        own = [part for part in clipped if min(part.sides) > 0]
        pieces.append((end - start, split(region.within(axis, start, end), own, 1 - axis)))
    return Split(axis, tuple(pieces))


def _framed(region: Part, part: Part) -> Shape:
    shape: Shape = part.kind
    for axis in (UP, ACROSS):
        (low, high), (start, end) = region.span(axis), part.span(axis)
        pieces = (start - low, region.kind), (end - start, shape), (high - end, region.kind)
        if end - start < high - low:
            shape = Split(axis, tuple(piece for piece in pieces if piece[0]))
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


def _crosses(part: Part, axis: int, at: int) -> bool:
    start, end = part.span(axis)
    return start < at < end
