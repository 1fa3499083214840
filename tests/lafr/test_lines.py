import cv2
import numpy as np
import pytest

from facade_jax.lafr.chains import chain_segments
from facade_jax.lafr.lines import detect_segments, overlapping_pairs
from facade_jax.lafr.vanishing import vanishing_points


@pytest.mark.parametrize("detect", [detect_segments, chain_segments])
def test_segments_are_in_pixel_corner_coordinates(detect):
    misses = []
    for edge in range(40, 45):
        grey = np.full((100, 100), 200, np.uint8)
        grey[:, edge:] = 40
        ((start, end),) = detect(grey)
        misses += [start[0] - edge, end[0] - edge]
    # The logarithm of the grey moves so strong an edge a little towards its dark side.
    assert abs(np.mean(misses)) < (0.05 if detect is detect_segments else 0.15)


@pytest.mark.parametrize("degrees", [0, 0.5, 3, 22.5, 35, 60, 89, 110, 160])
@pytest.mark.parametrize(("dark", "bright"), [(60, 180), (10, 16)])
def test_a_chain_finds_an_edge_whole_in_the_sun_or_in_shade(degrees, dark, bright):
    normal = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    distance = (np.dstack(np.mgrid[:120, :120][::-1]) + 0.5 - 60) @ normal
    grey = np.uint8(np.round(dark + (bright - dark) * np.clip(distance + 0.5, 0, 1)))
    ((start, end),) = chain_segments(grey)
    assert np.linalg.norm(end - start) > 110
    assert abs((end - start) @ normal) < 0.1


def test_a_chain_that_bends_is_cut_into_straight_pieces():
    grey = cv2.fillPoly(
        np.full((80, 200), 200, np.uint8), [np.int32([[0, 50], [100, 30], [199, 50]])], 60
    )
    run, rise = np.diff(chain_segments(grey[:45]), axis=1)[:, 0].T
    assert sorted(rise / run) == pytest.approx([-0.2, 0.2], abs=0.01)


def test_opencv_4s_layout_of_segments_is_read_too(monkeypatch):
    class Detector:
        def detect(self, grey):
            return np.float32([[[1, 2, 3, 4]], [[5, 6, 7, 8]]]), None, None, None

    monkeypatch.setattr(cv2, "createLineSegmentDetector", Detector)
    segments = detect_segments(np.zeros((9, 9), np.uint8))
    assert np.floor(segments).tolist() == [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]


def test_overlapping_pairs_match_a_plain_search():
    rng = np.random.default_rng(0)
    boxes, others = (
        rng.uniform(0, 100, (n, 1, 2)) + rng.normal(0, 5, (n, 2, 2)) for n in (300, 90)
    )
    low, high = boxes.min(axis=1)[:, None], boxes.max(axis=1)[:, None]
    expected = ((low <= others.max(axis=1)) & (high >= others.min(axis=1))).all(axis=2)
    found = np.column_stack(overlapping_pairs(boxes, others))
    assert sorted(found.tolist()) == np.argwhere(expected).tolist()


def test_each_facade_of_a_corner_has_its_own_vanishing_point():
    rng = np.random.default_rng(0)

    def towards(point, left, count):
        starts = rng.uniform((left, 0), (left + 300, 600), (count, 2))
        steps = (point - starts) / np.linalg.norm(point - starts, axis=1, keepdims=True)
        return np.stack([starts, starts + 50 * steps + rng.normal(0, 0.2, (count, 2))], axis=1)

    up, left, right = np.array([[350, -3000], [-900, 500], [1500, 500]])
    clutter = rng.uniform(0, 600, (60, 1, 2)) + rng.normal(0, 15, (60, 2, 2))
    segments = np.concatenate(
        [towards(up, 0, 50), towards(up, 400, 50), towards(left, 0, 90), towards(right, 400, 70)]
    )
    boxes = np.array([[[100, 100], [180, 220]], [[500, 100], [580, 220]]])
    points = vanishing_points(np.concatenate([segments, clutter]), boxes)
    found = points[..., :2] / points[..., 2:]
    assert found == pytest.approx(np.array([[up, left], [up, right]]), rel=0.04)
