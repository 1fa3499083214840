"""The rule of the RTFP paper (Wang et al., section 3.3), with its constants."""

from collections.abc import Sequence

import cv2
import numpy as np

from facade_jax.lafr.instances import find_instances, stride_for
from facade_jax.lafr.lines import detect_segments, mostly_visible, overlapping_pairs, shrunk_grey
from facade_jax.lafr.proposal import Evidence, Proposal
from facade_jax.lafr.quads import ALONG, Quads, split_coordinates
from facade_jax.lafr.runs import Runs
from facade_jax.vocabulary import IGNORE, WINDOWS

TARGETS = WINDOWS

_MAX_DISTANCE = 20.0
"""The paper's delta, in pixels."""
_MAX_ANGLE = 0.1
"""The paper's theta, in radians."""
# The paper gives no figures for these two; they are those of its released code.
_OPENING = 5
_MIN_AREA = 100


def blurred_segments(grey: np.ndarray) -> np.ndarray:
    """LSD after the paper's two Gaussian blurs."""
    return detect_segments(cv2.GaussianBlur(cv2.GaussianBlur(grey, (5, 5), 5), (3, 3), 5))


def propose(evidence: Evidence) -> Proposal:
    """Replaces each side of an instance's box by the nearest segment, if all four have one."""
    # The paper's distances suit its photos, so over 4 megapixels they grow with the photo.
    stride = stride_for(evidence.labels.shape)
    opened = _opened(evidence.labels, evidence.targets, _OPENING * stride | 1)
    instances = find_instances(Runs.of_mask(opened), evidence.targets)
    segments = blurred_segments(shrunk_grey(evidence.photo, stride)) * stride
    if evidence.hidden is not None:
        segments = mostly_visible(segments, evidence.hidden)
    quads = _nearest_lines(Quads.from_boxes(instances.boxes), segments, _MAX_DISTANCE * stride)
    is_large = instances.areas >= _MIN_AREA * stride**2
    # A side without a line is NaN. Opposite sides may also take the same line, or cross.
    accepted = np.flatnonzero((quads.depths() > 0).all(axis=1) & is_large)
    paintable = np.arange(256) != IGNORE
    redrawn = np.ones(len(accepted), bool)
    return Proposal(instances, accepted, quads.take(accepted), redrawn, paintable, segments)


def _opened(labels: np.ndarray, wanted: Sequence[int], side: int) -> np.ndarray:
    opened, square = np.full_like(labels, IGNORE), np.ones((side, side), np.uint8)
    for label in wanted:
        mask = cv2.morphologyEx((labels == label).view(np.uint8), cv2.MORPH_OPEN, square)
        opened[mask.view(bool)] = label
    return opened


def _nearest_lines(anchors: Quads, segments: np.ndarray, reach: float) -> Quads:
    edges = anchors.ends().reshape(-1, 2, 2)
    sides, candidates = overlapping_pairs(edges, segments, reach)
    ends, edges = segments[candidates], edges[sides]
    across, along = split_coordinates(ends, sides[:, None] & 3)
    rise, run = across[:, 1] - across[:, 0], along[:, 1] - along[:, 0]
    # A segment is as far from an edge as the farther of its ends.
    nearest_points = np.clip(ends, edges[:, :1], edges[:, 1:])
    distance = np.linalg.norm(ends - nearest_points, axis=2).max(axis=1)
    fit = np.flatnonzero((distance <= reach) & (abs(rise) < np.tan(_MAX_ANGLE) * abs(run)))

    ranked = fit[np.lexsort((-abs(run[fit]), distance[fit]))]
    matched, first = np.unique(sides[ranked], return_index=True)
    best = ranked[first]
    positions, slopes = np.full((2, *anchors.positions.shape), np.nan)
    slope = rise[best] / run[best]
    middle = anchors.centres[:, ALONG].take(matched)
    slopes.put(matched, slope)
    positions.put(matched, across[best, 0] + slope * (middle - along[best, 0]))
    return Quads(anchors.centres, positions, slopes)
