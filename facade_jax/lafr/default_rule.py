"""The default rule: the mask places each side, and lines move it as far as the mask is unsure."""

import math

import numpy as np

from facade_jax.imaging.scaling import resample, scaled_size
from facade_jax.lafr.alignment import align
from facade_jax.lafr.chains import chain_segments
from facade_jax.lafr.doubt import side_doubts
from facade_jax.lafr.fitting import fit_quads
from facade_jax.lafr.instances import find_instances, stride_for
from facade_jax.lafr.lines import mostly_visible, shrunk_grey
from facade_jax.lafr.matching import match_lines, shoulder_lengths
from facade_jax.lafr.outlines import trace_outlines
from facade_jax.lafr.profiles import profile_shifts
from facade_jax.lafr.proposal import Evidence, Proposal
from facade_jax.lafr.quads import LEFT, TOP, Quads
from facade_jax.lafr.roles import paintable_table
from facade_jax.lafr.sampling import Raster
from facade_jax.lafr.shapes import Deviations, describe_shapes
from facade_jax.lafr.vanishing import vanishing_points
from facade_jax.vocabulary import DOORS, WINDOWS

TARGETS = WINDOWS | DOORS

_PROFILE_PIXELS, _LINE_PIXELS = 1 << 20, 400_000
"""Sides are read, and lines are found, in copies of the photo with at most so many pixels."""
_MIN_SIDE = 4
_MAX_STRAY = 0.06
_STRAIGHT = 1.5
"""An outline that stays this close to its quadrilateral, in pixels, keeps its pixels."""
_MAX_ROUGHNESS = 2.5
"""In multiples of the photo's typical roughness. More is a real shape, and not the model's blur."""
_LINE_COVER = 0.55
"""The share of a side that a segment must run along to confirm it."""
# An arch's bulge and its sloping lines, as shares of its width.
_MIN_CROWN = 0.06
_MIN_SHOULDER = 0.17
_CRISP_CROWN = 14.0
"""A bulge of this many times the roughness below it is too large to be blur."""


def propose(evidence: Evidence) -> Proposal:
    """A quadrilateral for each instance that is not an arch, merged windows or an odd shape."""
    instances = find_instances(evidence.runs, evidence.targets)
    outlines = trace_outlines(instances, evidence.labels, evidence.runs)
    paintable = paintable_table(evidence.classes, evidence.targets, outlines.outside)
    exposed = paintable[outlines.outside]
    grey, factor = _grey(evidence.photo)
    segments = np.zeros((0, 2, 2))
    if len(instances.boxes):
        segments = _segments(grey, factor, evidence.hidden)

    vanishing = vanishing_points(segments, instances.boxes)
    quads = fit_quads(outlines, exposed, instances.boxes, vanishing)
    shapes = describe_shapes(outlines, exposed, quads)
    chosen = np.flatnonzero(
        (quads.depths().min(axis=1) >= _MIN_SIDE) & (shapes.stray <= _MAX_STRAY)
    )
    quads, shapes, labels = quads.take(chosen), shapes.take(chosen), instances.labels[chosen]
    if not len(chosen):
        return Proposal(instances, chosen, quads, np.zeros(0, bool), paintable, segments)

    typical = np.median(shapes.roughness)
    doubt = side_doubts(quads, labels, np.sqrt(shapes.roughness * typical), evidence.probabilities)
    matches = match_lines(quads, doubt, segments)
    confirmed = matches.cover > _LINE_COVER
    odd = (shapes.roughness > _MAX_ROUGHNESS * typical + 0.1) & ~confirmed.all(axis=1)
    regular = np.flatnonzero(~odd & ~_arched(quads, shapes, confirmed[:, TOP], segments))

    fitted, labels, doubt = quads.take(regular), labels[regular], doubt[regular]
    hidden = None if evidence.hidden is None else Raster.of_mask(evidence.hidden)
    shades = Raster(grey[..., None].astype(np.float32), tuple(factor * x for x in grey.shape))
    moved = fitted.moved_out(matches.shifts[regular])
    shifts = profile_shifts(moved, labels, doubt, shades, hidden, evidence.probabilities)
    moved = align(moved.moved_out(shifts), labels, doubt)
    redrawn = (shapes.worst[regular] > _STRAIGHT) & (moved.depths().min(axis=1) > 1)
    final = fitted._replace(positions=np.where(redrawn[:, None], moved.positions, fitted.positions))
    return Proposal(instances, chosen[regular], final, redrawn, paintable, segments)


def photo_segments(photo: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """The lines that the rule would find, for a caller that has no revision to take them from."""
    return _segments(*_grey(photo), hidden)


def _grey(photo: np.ndarray) -> tuple[np.ndarray, int]:
    factor = stride_for(photo.shape, _PROFILE_PIXELS)
    return shrunk_grey(photo, factor), factor


def _segments(grey: np.ndarray, factor: int, hidden: np.ndarray | None) -> np.ndarray:
    size = scaled_size(grey.shape, min(1, math.sqrt(_LINE_PIXELS / grey.size)))
    segments = chain_segments(resample(grey, size)) * (factor * np.divide(grey.shape, size)[::-1])
    return segments if hidden is None else mostly_visible(segments, hidden)


def _arched(
    quads: Quads, shapes: Deviations, lintel: np.ndarray, segments: np.ndarray
) -> np.ndarray:
    """Blur also rounds the top of a window, so a rounded top alone does not make an arch.

    Either the photo shows the curve, or it shows no straight top and the mask is sharp elsewhere.
    """
    rounded = shapes.crown > _MIN_CROWN * quads.depths()[:, LEFT]
    crisp = shapes.crown > _CRISP_CROWN * (shapes.lower_roughness + 0.1)
    arched = rounded & crisp & ~lintel
    if (doubtful := rounded & ~arched).any():
        arched[doubtful] = shoulder_lengths(quads.take(doubtful), segments) > _MIN_SHOULDER
    return arched
