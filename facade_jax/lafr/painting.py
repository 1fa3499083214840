"""Revision: writing the accepted quadrilaterals into the mask.

Every pixel is decided from the original mask, so the order of the instances does not matter.
"""

from collections.abc import Sequence

import numpy as np

from facade_jax.lafr.lines import overlapping_pairs
from facade_jax.lafr.proposal import Proposal
from facade_jax.lafr.runs import Runs, spread
from facade_jax.vocabulary import class_key

_FREED_AT_ONCE = 1 << 18


def paint(labels: np.ndarray, mask: Runs, classes: Sequence[str], proposal: Proposal) -> np.ndarray:
    """A copy of `labels`, whose runs are `mask`, with each redrawn instance its quadrilateral."""
    revised, width = labels.copy(), labels.shape[1]
    if not proposal.redrawn.any():
        return revised
    pixels, heirs = _freed(proposal).pixels(width), _heirs(classes, proposal)
    for start in range(0, len(pixels), _FREED_AT_ONCE):
        batch = pixels[start : start + _FREED_AT_ONCE]
        revised.put(batch, _nearest_heirs(labels, batch, heirs))

    gains = _gains(proposal, mask, labels.shape)
    gaps = _gaps(gains, proposal).pixels(width)
    in_gaps, gained = revised.take(gaps), proposal.instances.labels.take(gains.owners)
    revised.put(gains.pixels(width), gained.astype(np.uint8).repeat(gains.right - gains.left))
    revised.put(gaps, in_gaps)
    return revised


def _freed(proposal: Proposal) -> Runs:
    """What lies outside its quadrilateral, of each redrawn instance."""
    quad_of = np.full(len(proposal.instances.labels), -1)
    quad_of[proposal.accepted[proposal.redrawn]] = np.flatnonzero(proposal.redrawn)
    runs = proposal.instances.runs
    runs = runs.take(np.flatnonzero(quad_of.take(runs.owners) >= 0))
    left, right = proposal.quads.spans(quad_of.take(runs.owners), runs.y)
    return Runs.joined(runs.within(runs.left, left), runs.within(right, runs.right))


def _gains(proposal: Proposal, mask: Runs, shape: tuple[int, ...]) -> Runs:
    """What each redrawn instance may paint over within its quadrilateral."""
    redrawn = np.flatnonzero(proposal.redrawn)
    heights = proposal.quads.corners()[redrawn, :, 1].clip(0, shape[0])
    top = heights.min(axis=1).astype(np.intp)
    counts = np.ceil(heights.max(axis=1)).astype(np.intp) - top
    quads, y = redrawn.repeat(counts), spread(top, counts)
    rows = Runs(proposal.accepted.take(quads), y, *proposal.quads.spans(quads, y))
    rows = rows.within(np.array(0), np.array(shape[1]))
    mask = mask.take(np.flatnonzero(proposal.paintable.take(mask.owners)))
    own, other = rows.overlaps(mask)
    is_new = proposal.instances.labels.take(rows.owners).take(own) != mask.owners.take(other)
    own, other = own[is_new], other[is_new]
    return rows.take(own).within(mask.left.take(other), mask.right.take(other))


def _gaps(gains: Runs, proposal: Proposal) -> Runs:
    """The gains that touch another's gain, or another of their class: revising merges nothing."""
    instances = proposal.instances
    points = instances.boxes.repeat(3, axis=1)
    points[proposal.accepted, 1:5] = proposal.quads.corners()
    own, other = overlapping_pairs(points, points, 2)
    is_crowded = np.bincount(own[own != other], minlength=len(points)) > 0
    gains, held = (x.take(np.flatnonzero(is_crowded[x.owners])) for x in (gains, instances.runs))

    gaps = []
    ordered = gains.take(np.argsort(gains.places(gains.left)))
    for others in (ordered, held):
        grown = others._replace(left=others.left - 1, right=others.right + 1)
        own, other = Runs.joined(*(gains._replace(y=gains.y + x) for x in (-1, 0, 1))).overlaps(
            grown
        )
        near, far = gains.take(own % max(len(gains.y), 1)), grown.take(other)
        is_rival = near.owners != far.owners
        if others is held:
            is_rival &= instances.labels[near.owners] == instances.labels[far.owners]
        gaps.append(near.within(far.left, far.right * is_rival))
    return Runs.joined(*gaps)


def _heirs(classes: Sequence[str], proposal: Proposal) -> np.ndarray:
    """The labels that may take a freed pixel: walls first, then by name and never by index."""
    others = set(range(len(classes))) - set(proposal.instances.labels.tolist())
    ranked = sorted(others, key=lambda at: (not proposal.paintable[at], class_key(classes[at])))
    return np.array(ranked, np.uint8)


def _nearest_heirs(labels: np.ndarray, pixels: np.ndarray, heirs: np.ndarray) -> np.ndarray:
    """For each freed pixel, the nearest heir in its row or column, or else its own label."""
    height, width = labels.shape
    ranks = np.full(256, len(heirs), np.uint8)
    ranks[heirs] = np.arange(len(heirs))
    found = labels.take(pixels)
    waiting = np.arange(len(pixels))
    x, distance = pixels % width, 1
    while len(waiting) and distance < max(height, width):
        # Beyond the border stands the border's own pixel.
        seen = [
            pixels - np.minimum(x, distance),
            pixels + np.minimum(width - 1 - x, distance),
            np.maximum(pixels - distance * width, x),
            np.minimum(pixels + distance * width, labels.size - width + x),
        ]
        best = ranks.take(labels.take(seen)).min(axis=0)
        done = np.flatnonzero(best < len(heirs))
        found[waiting.take(done)] = heirs.take(best.take(done))
        left = np.flatnonzero(best == len(heirs))
        waiting, pixels, x = waiting.take(left), pixels.take(left), x.take(left)
        distance += 1 + distance // 4
    return found
