"""The stretches of a building that have one height of eaves, fitted to its roofline."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from facade_jax.building.parts import GRID, METRE, SLIVER, Part, on_grid
from facade_jax.building.profiles import Piece, pieces_of

PROJECTION = 1500
"""How far a porch or a garage stands out from the wall above it."""
NARROWEST, LOWEST, LOWEST_PORCH = 2000, 2000, 1500
STEP = 600
"""Eaves that differ by less are one."""
OVERHANG = 400
"""Of a roof over the end of its wall, which is not to be read there."""
RAKE = 800
"""A thinner band of roof over a gable is its bargeboard."""
HIPS = (3000, 4000, 5000, 6000, 7500)
"""Perspective alone narrows a ridge by less than these."""
HOUSE = 6000
"""Above this height, the tolerances grow with the building."""


class Gable(NamedTuple):
    """Both its sides have one pitch, and the longer one reaches the eaves."""

    left: int
    middle: int
    right: int
    rise: int

    @property
    def half(self) -> int:
        return max(self.middle - self.left, self.right - self.middle)

    def rise_at(self, x: np.ndarray | float) -> np.ndarray:
        return self.rise * (1 - np.abs(x - self.middle) / self.half)


class Wing(NamedTuple):
    left: int
    right: int
    eaves: int
    rise: int = 0
    """Of the ridge that runs along the front."""
    hips: tuple[int, int] = (0, 0)
    """How far that ridge ends from the left, and from the right."""
    gables: tuple[Gable, ...] = ()
    front: int = 0
    """The z of its wall."""
    run: int | None = None
    """Of each slope of a roof with dormers, which is flat between them. Other slopes meet."""

    def gable_at(self, x: float) -> Gable | None:
        return next((own for own in self.gables if own.left <= x < own.right), None)

    def wall_top(self, x: np.ndarray | float) -> np.ndarray:
        rises = (own.rise_at(x) * (own.left <= x) * (x < own.right) for own in self.gables)
        return sum(rises, np.full(np.shape(x), float(self.eaves)))

    def ridge_at(self, x: np.ndarray | float) -> np.ndarray:
        """Above the eaves."""
        ends = x - self.left, self.right - x
        shares = [end / hip for end, hip in zip(ends, self.hips, strict=True) if hip]
        return self.rise * np.min([np.ones_like(x), *shares], axis=0)

    def is_crossed_by(self, gable: Gable) -> bool:
        """Whether the gable reaches the ridge, and so runs on to the back."""
        own = gable.rise_at(x := np.array(gable[:3]))
        return bool((own > (self.ridge_at(x) - GRID).clip(0)).any())


def wing_at(wings: Sequence[Wing], x: float) -> Wing | None:
    return next((wing for wing in wings if wing.left <= x < wing.right), None)


def wings_of(x: np.ndarray, wall: np.ndarray, roof: np.ndarray, whole: Wing) -> list[Wing]:
    """From the tops of the wall and of the roof at each x, which are NaN where they are unseen.

    `whole` is what is known without them: the building's ends, its eaves and its roof's rise.
    """
    wall = np.where((x > whole.left + OVERHANG) & (x < whole.right - OVERHANG), wall, np.nan)
    if np.isfinite(wall).sum() < max(4, len(x) / 4):
        return [whole]
    slack = max(1, whole.eaves / HOUSE)
    pieces = pieces_of(x, wall, (whole.left, whole.right), NARROWEST * slack**0.5, slack)
    groups = _by_eaves(pieces, step := STEP * slack**0.5)

    def eaves_of(group: Sequence[Piece]) -> int:
        level = [piece for piece in group if not piece.pitch]
        own = level or group
        eaves = np.average([x.foot for x in own], weights=[x.right - x.left for x in own])
        eaves = whole.eaves if abs(eaves - whole.eaves) < (step if level else step / 2) else eaves
        return on_grid(max(eaves, min(LOWEST, whole.eaves)))

    wings = []
    for eaves, alike in itertools.groupby(groups, eaves_of):
        own = list(itertools.chain.from_iterable(alike))
        wing = Wing(own[0].left, own[-1].right, eaves)
        wings.append(_roofed(wing, own, x, wall, roof, whole.rise))
    return wings


def with_porches(
    wings: Sequence[Wing], x: np.ndarray, wall: np.ndarray, roof: np.ndarray, parts: Sequence[Part]
) -> tuple[list[Wing], list[Wing]]:
    """The wings, and the porches and garages before them, whose roofs lie between these lines.

    A low wing beside a porch comes forward with it, since a garage often runs on under both.
    """
    porches: list[Wing] = []
    for inside in _stretches(x, wall > LOWEST_PORCH, METRE):
        ends = on_grid(x[inside][0]), on_grid(x[inside][-1])
        whole = Wing(*ends, on_grid(max(LOWEST_PORCH, np.nanmedian(wall[inside]))))
        for porch in wings_of(x[inside], wall[inside], roof[inside], whole):
            start = porches[-1].right if porches else 0
            porches += _beneath(_widened(porch, wings, parts, start), wings, parts)
    forward = list(wings)
    for at, wing in enumerate(wings):
        beside = [x for x in porches if wing.left == x.right or wing.right == x.left]
        is_clear = all(x.right <= wing.left or x.left >= wing.right for x in porches)
        if is_clear and any(wing.eaves < x.eaves + STEP for x in beside):
            forward[at] = wing._replace(front=PROJECTION)
    return forward, porches


def _stretches(x: np.ndarray, exists: np.ndarray, gap: float) -> Iterator[slice]:
    """Those that are wide enough for a wing, over any gap up to this size."""
    found = np.flatnonzero(exists)
    for own in np.split(found, np.flatnonzero(np.diff(x[found]) > gap) + 1):
        if len(own) and x[own[-1]] - x[own[0]] >= NARROWEST:
            yield slice(own[0], own[-1] + 1)


def _widened(porch: Wing, wings: Sequence[Wing], parts: Sequence[Part], start: int) -> Wing:
    """Past any opening that it would cut, and out to any wing's end that is near."""
    left, right = porch.left, porch.right
    for part in (part for part in parts if part.bottom + part.top < 2 * porch.eaves):
        if part.left < porch.right and part.right > porch.left:
            left, right = min(left, part.left - SLIVER), max(right, part.right + SLIVER)
    ends = [start, *(wing.right for wing in wings)]
    nearest = (ends[int(np.argmin(np.abs(np.subtract(ends, own))))] for own in (left, right))
    pairs = zip((left, right), nearest, strict=True)
    left, right = (end if abs(end - own) < METRE else own for own, end in pairs)
    return porch._replace(left=max(left, start), right=min(right, ends[-1]))


def _beneath(porch: Wing, wings: Sequence[Wing], parts: Sequence[Part]) -> list[Wing]:
    """What of it has a wall to lean on, with its roof kept under that wall's top and windows."""
    x = np.arange(porch.left + GRID / 2, porch.right, GRID)
    room = np.zeros(len(x))
    for wing in wings:
        room = np.where((wing.left <= x) & (x < wing.right), wing.wall_top(x) - porch.eaves, room)
    for part in parts:  # An opening across its top shows that it does not reach there.
        top = porch.wall_top((part.left + part.right) / 2)
        if part.bottom < top - SLIVER and part.top > top + STEP / 2:
            room[(x > part.left - SLIVER) & (x < part.right + SLIVER)] = 0
    stretches = _stretches(x, room >= STEP, GRID)
    if not (inside := max(stretches, key=lambda own: own.stop - own.start, default=None)):
        return []
    x, room = x[inside], room[inside] - SLIVER
    left, right, gables = round(x[0] - GRID / 2), round(x[-1] + GRID / 2), []
    for gable in porch.gables:
        own = gable._replace(left=max(gable.left, left), right=min(gable.right, right))
        if left <= own.middle <= right and own.right - own.left > METRE:
            under = (x > own.left) & (x < own.right)
            share = min(1, (room[under] / own.rise_at(x[under])).min())
            gables.append(own._replace(rise=on_grid(share * own.rise)))
    above = (x for x in parts if x.left < right and x.right > left and x.top > porch.eaves + STEP)
    sills = (max(0, part.bottom - porch.eaves) for part in above)
    rise = min(porch.rise, on_grid(room.min()), *sills)
    return [Wing(left, right, porch.eaves, rise, (0, 0), tuple(gables), PROJECTION)]


def _by_eaves(pieces: Sequence[Piece], step: float) -> list[list[Piece]]:
    groups = [[pieces[0]]]
    for piece in pieces[1:]:
        if all(abs(piece.foot - other.foot) < step for other in groups[-1]):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups


def _roofed(
    wing: Wing,
    pieces: Sequence[Piece],
    x: np.ndarray,
    wall: np.ndarray,
    roof: np.ndarray,
    usual_rise: int,
) -> Wing:
    """With its gables, and the ridge and the hips that best complete its outline."""
    gables, gabled = [], np.zeros(len(x))
    for piece in (piece for piece in pieces if piece.pitch):
        inside = (x >= piece.left) & (x < piece.right)
        bands = (roof - wall)[inside & (roof - wall < RAKE)]
        rake = np.median(bands) if len(bands) else 0
        if (rise := on_grid(piece.top - wing.eaves + rake)) > SLIVER:
            gables.append(own := Gable(piece.left, piece.middle, piece.right, rise))
            gabled[inside] = own.rise_at(x[inside]) + rake / 2
    wing = wing._replace(gables=tuple(gables))

    seen = (x >= wing.left) & (x < wing.right) & np.isfinite(roof)
    if seen.sum() < 4:
        return wing._replace(rise=usual_rise)
    x, gabled, outline = x[seen], gabled[seen], roof[seen] - wing.eaves
    if np.mean(roof[seen] - wall[seen] > np.where(gabled, RAKE, SLIVER)) < 0.25:
        return wing
    rises = {on_grid(rise) for rise in np.percentile(outline, range(10, 100, 8)) if rise > SLIVER}
    hips = {0, *(min(hip, (wing.right - wing.left) // 20 * 10) for hip in HIPS)}
    roofs = [
        wing._replace(rise=rise, hips=(left, right))
        for rise, left, right in itertools.product(sorted(rises), sorted(hips), sorted(hips))
    ]

    def misfit(own: Wing) -> float:
        # A chimney or a tree counts for no more than a metre.
        errors = abs(np.maximum(gabled, own.ridge_at(x)) - outline).clip(max=METRE)
        return errors.mean() + 10 * np.count_nonzero([own.rise, *own.hips])

    return min([wing, *roofs], key=misfit)
