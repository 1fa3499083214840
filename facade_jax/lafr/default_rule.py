"""The default rule: the mask places each side, and lines move it as far as the mask is unsure."""

import numpy as np

from facade_jax.lafr.fitting import describe_shapes, fit_quads
from facade_jax.lafr.instances import find_instances, stride_for
from facade_jax.lafr.lines import detect_segments, mostly_visible, shrunk_grey
from facade_jax.lafr.matching import snap_to_lines
from facade_jax.lafr.outlines import trace_outlines
from facade_jax.lafr.proposal import Evidence, Proposal
from facade_jax.lafr.roles import DOORS, WINDOWS, surface_table
from facade_jax.lafr.vanishing import vanishing_points

TARGETS = WINDOWS | DOORS

_LINE_PIXELS = 1 << 20
"""Lines are found in a copy of the photo with at most this many pixels."""
_MIN_SIDE = 4
_MAX_STRAY = 0.08
_MAX_ARCH = 0.12


def propose(evidence: Evidence) -> Proposal:
    instances = find_instances(evidence.labels, evidence.targets)
    outlines = trace_outlines(instances, evidence.labels)
    paintable = surface_table(evidence.classes, evidence.targets, outlines.outside)
    exposed = paintable[outlines.outside]
    segments = _segments(evidence) if len(instances.boxes) else np.zeros((0, 2, 2))

    vanishing = vanishing_points(segments, instances.boxes)
    quads = fit_quads(outlines, exposed, instances.boxes, vanishing)
    shapes = describe_shapes(outlines, exposed, quads)
    accepted = np.flatnonzero(
        (quads.depths().min(axis=1) >= _MIN_SIDE)
        & (shapes.stray <= _MAX_STRAY)
        & (shapes.arch <= _MAX_ARCH)
    )
    quads = quads.take(accepted)
    doubt = np.minimum(2 * shapes.roughness[accepted, None], 0.1 * quads.depths()) + 0.1
    quads = snap_to_lines(quads, doubt, segments)
    return Proposal(instances, accepted, quads, paintable, segments)


def _segments(evidence: Evidence) -> np.ndarray:
    factor = stride_for(evidence.photo.shape, _LINE_PIXELS)
    segments = detect_segments(shrunk_grey(evidence.photo, factor)) * (factor / evidence.stride)
    return segments if evidence.hidden is None else mostly_visible(segments, evidence.hidden)
