import cv2
import numpy as np
import pytest

from facade_jax.lafr.instances import find_instances
from facade_jax.lafr.quads import Quads
from facade_jax.lafr.runs import Runs
from facade_jax.lafr.sampling import Raster


@pytest.mark.parametrize("seed", range(5))
def test_instances_are_opencvs_regions_in_its_order(seed):
    labels = np.random.default_rng(seed).choice(np.uint8([0, 1, 2]), (60, 70), p=[0.1, 0.55, 0.35])
    expected = []
    for label in (1, 2):
        count, regions = cv2.connectedComponents(np.uint8(labels == label), connectivity=4)
        pixels = (np.flatnonzero(regions == index).tolist() for index in range(1, count))
        expected += sorted(own for own in pixels if len(own) >= 9)
    instances = find_instances(Runs.of_mask(labels), [1, 2])
    runs = instances.runs
    found = (runs.take(np.flatnonzero(runs.owners == x)) for x in range(len(instances.labels)))
    assert [own.pixels(70).tolist() for own in found] == expected


def test_overlaps_match_a_plain_search_even_where_runs_cover_each_other():
    rng = np.random.default_rng(0)
    y, left, length = rng.integers([[0], [0], [1]], [[4], [60], [30]], (3, 80))
    runs = Runs(y, y, left, left + length).take(np.lexsort((left, y)))
    meets = (runs.y[:, None] == runs.y) & (runs.left[:, None] < runs.right)
    assert np.array_equal(np.transpose(runs.overlaps(runs)), np.argwhere(meets & meets.T))


@pytest.mark.parametrize("steepest", [0, 1e-30, 0.4])
def test_spans_hold_the_pixels_whose_middles_are_within_all_four_sides(steepest):
    rng, (y, x) = np.random.default_rng(0), np.mgrid[:60, :60]
    for _ in range(20):
        quad = Quads.from_boxes(rng.uniform(0, 8, (1, 2, 2)) + np.array([[15], [35]]))
        quad = quad._replace(slopes=rng.uniform(-steepest, steepest, (1, 4)))
        sides = enumerate([(x, y), (x, y), (y, x), (y, x)])
        beyond = [quad.beyond(np.array(side), *np.add(own, 0.5)) for side, own in sides]
        left, right = np.array(quad.spans(np.zeros(60, int), y[:, 0]))[..., None]
        assert np.array_equal((left <= x) & (x < right), np.max(beyond, axis=0) < 0)


def test_a_raster_may_be_longer_and_be_read_at_more_points_than_opencv_allows():
    x = np.arange(40_000) + 0.5
    ramp = Raster(np.float32(x / 40_000)[None, :, None], (1, 40_000))
    np.testing.assert_allclose(ramp.read(x, np.zeros_like(x)), x / 40_000, atol=1e-4)
