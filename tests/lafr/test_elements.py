import json

import cv2
import numpy as np
import pytest

from facade_jax.lafr import RULES, revise
from tests.lafr.scenes import (
    BALCONY,
    CLASSES,
    DOOR,
    SHOP,
    TREE,
    WINDOW,
    blank,
    cluttered,
    photograph,
    wall,
)


def elements_of(labels, **options):
    return revise(blank(labels), labels, CLASSES, **options).elements


@pytest.mark.parametrize("rule", RULES)
def test_every_element_is_listed_in_pixel_corner_coordinates(rule):
    labels = wall()
    for place, label in enumerate([WINDOW, DOOR, BALCONY, SHOP, TREE]):
        labels[10:50, 30 * place : 30 * place + 20] = label
    found = json.loads(json.dumps([e.as_dict() for e in elements_of(labels, rule=rule)]))
    assert [entry["class"] for entry in found] == ["window", "door", "balcony", "shop"]
    for place, entry in enumerate(found):
        left, right = 30 * place, 30 * place + 20
        assert sorted(entry["polygon"]) == [[left, 10], [left, 50], [right, 10], [right, 50]]
        assert entry["confidence"] == 1
        assert entry["revised"] == (rule == "default" and place < 2)


def test_any_target_is_listed():
    labels = wall()
    labels[10:50, 10:50] = TREE
    (tree,) = elements_of(labels, rule="none", targets=["tree"])
    assert tree.class_name == "tree"


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("seed", range(10))
def test_polygons_are_clockwise_and_inside_the_photo(rule, seed):
    truth, labels = cluttered(seed)
    elements = revise(photograph(truth), labels, CLASSES, rule=rule).elements
    assert len(elements) > 5
    for element in elements:
        assert cv2.contourArea(np.float32(element.polygon), oriented=True) > 0
        assert (element.polygon >= 0).all() and (element.polygon <= labels.shape[::-1]).all()
        assert 0 < element.confidence <= 1


def test_a_line_one_pixel_wide_has_its_area():
    labels = wall()
    labels[10, 10:60] = BALCONY
    (balcony,) = elements_of(labels)
    assert cv2.contourArea(np.float32(balcony.polygon)) == 50


@pytest.mark.parametrize("grid", [(1, 8), (30, 40), (120, 160), (300, 200)])
def test_confidence_is_the_mean_probability_at_any_resolution(grid):
    labels = wall()
    labels[20:60, 20:60] = labels[20:60, 100:140] = WINDOW
    probabilities = np.zeros((*grid, len(CLASSES)), np.float32)
    probabilities[..., WINDOW] = np.repeat([0.9, 0.6], grid[1] // 2)
    confidences = [e.confidence for e in elements_of(labels, probabilities=probabilities)]
    assert confidences == pytest.approx([0.9, 0.6])


def test_without_probabilities_confidence_rates_the_shape():
    labels = wall()
    labels[20:60, 20:40] = labels[40:60, 40:60] = SHOP
    (shop,) = elements_of(labels)
    assert shop.confidence == pytest.approx(1200 / 1400)
    assert len(shop.polygon) == 6
