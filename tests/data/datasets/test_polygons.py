import cv2
import numpy as np

from facade_jax.data.datasets.polygons import Outline, occlusion_from_labels, paint
from facade_jax.data.example import HIDDEN, VISIBLE
from facade_jax.vocabulary import IGNORE


def test_a_pixel_is_painted_when_its_centre_is_inside():
    rng = np.random.default_rng(0)
    for _ in range(20):  # concave, self-crossing and partly outside
        points = rng.uniform(-8, 30, (7, 2)).astype(np.float32)
        inside = [
            [cv2.pointPolygonTest(points, (x + 0.5, y + 0.5), False) > 0 for x in range(23)]
            for y in range(17)
        ]
        np.testing.assert_array_equal(paint([Outline(1, points)], (17, 23), 0), inside)


def test_outlines_without_area_or_outside_paint_nothing():
    flat = Outline(1, np.array([[0, 0], [4, 4], [2, 2.0]]))
    outside = Outline(1, np.array([[9, 9], [20, 9], [20, 20.0]]))
    assert not paint([flat, outside], (5, 5), 0).any()


def test_visible_is_claimed_only_where_trees_are_labelled():
    labels = np.array([0, 1, 2], np.uint8)

    def occlusion(*classes):
        return occlusion_from_labels(labels, classes)

    assert occlusion("wall", "Tree", "fence").tolist() == [VISIBLE, HIDDEN, IGNORE]
    assert occlusion("wall", "car", "window").tolist() == [IGNORE, HIDDEN, IGNORE]
    assert occlusion("wall", "door", "window") is None
