import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from facade_jax.errors import FacadeError
from facade_jax.lafr import RULES, revise
from facade_jax.vocabulary import IGNORE
from tests.lafr.scenes import (
    BALCONY,
    CLASSES,
    DOOR,
    WALL,
    WINDOW,
    blank,
    cluttered,
    coarse,
    iou,
    photograph,
    wall,
    window_grid,
)


@pytest.mark.parametrize("rule", RULES)
def test_inputs_are_never_written_to_nor_handed_back(rule):
    truth = window_grid()
    labels, probabilities = coarse(truth)
    photo, occlusion = photograph(truth), np.zeros(truth.shape, bool)
    for array in (photo, labels, probabilities, occlusion):
        array.flags.writeable = False
    options = {"probabilities": probabilities, "occlusion": occlusion, "rule": rule}
    revision = revise(photo, labels, CLASSES, **options)
    assert revision.labels.dtype == np.uint8
    assert not np.shares_memory(revision.labels, labels)
    assert np.array_equal(revision.labels, labels) == (rule == "none")
    assert len(revision.elements) == 20


def test_the_rule_none_looks_for_no_lines():
    truth = window_grid()
    revision = revise(photograph(truth), truth, CLASSES, rule="none")
    assert len(revision.segments) == 0
    assert not any(element.revised for element in revision.elements)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 1), (2, 2), (3, 5000), (40, 40)])
@pytest.mark.parametrize("label", [WALL, WINDOW, IGNORE])
def test_a_mask_of_one_label_stays_as_it_is(rule, shape, label):
    labels = np.full(shape, label, np.uint8)
    probabilities = np.full((1, 1, len(CLASSES)), 0.5, np.float16)
    revision = revise(blank(labels), labels, CLASSES, rule=rule, probabilities=probabilities)
    assert np.array_equal(revision.labels, labels)
    assert len(revision.elements) == (label == WINDOW and labels.size > 4)


@pytest.mark.parametrize("rule", ["default", "paper"])
@pytest.mark.parametrize("seed", range(10))
def test_unlabelled_pixels_neither_go_nor_spread(rule, seed):
    truth, labels = cluttered(seed)
    revised = revise(photograph(truth), labels, CLASSES, rule=rule).labels
    assert np.array_equal(revised == IGNORE, labels == IGNORE)


@pytest.mark.parametrize("rule", RULES)
def test_thousands_of_specks_are_left_alone(rule):
    labels = np.uint8(np.random.default_rng(0).random((600, 800)) < 0.05)
    revision = revise(photograph(labels), labels, CLASSES, rule=rule)
    assert np.array_equal(revision.labels, labels)
    assert revision.elements == ()


def test_thousands_of_small_elements_are_all_listed():
    cell = wall(10, 10)
    cell[2:8, 2:7] = WINDOW
    labels = np.tile(cell, (50, 60))
    revision = revise(photograph(labels), labels, CLASSES)
    assert np.array_equal(revision.labels, labels)
    assert len(revision.elements) == 3000


def test_a_100_megapixel_photo_is_revised_in_little_more_than_its_mask():
    truth = window_grid()
    small, _ = coarse(truth)
    photo, labels = (
        image.repeat(30, axis=1).repeat(30, axis=0) for image in (photograph(truth), small)
    )
    assert labels.size > 100e6
    tracemalloc.start()
    revision = revise(photo, labels, CLASSES)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3.5 * labels.size
    assert [element.revised for element in revision.elements] == [True] * 20
    assert iou(revision.labels[15::30, 15::30], truth) > iou(small, truth) + 0.04
    # No crumbs of the old outline remain beside the new one.
    corners = revision.elements[0].polygon
    (left, top), (right, bottom) = corners.min(axis=0).astype(int), corners.max(axis=0).astype(int)
    around = revision.labels[top - 300 : bottom + 300, left - 300 : right + 300].copy()
    around[299:-299, 299:-299] = WALL
    assert (around == WALL).all()


def test_targets_choose_the_classes_in_any_letter_case():
    truth = window_grid(2, 3)
    truth[:100][truth[:100] == WINDOW] = BALCONY
    labels, _ = coarse(truth)
    names = [name.upper() for name in CLASSES]
    revision = revise(photograph(truth), labels, names, targets=["Balcony"])
    assert revision.targets == ("BALCONY",)
    assert {(e.class_name, e.revised) for e in revision.elements} == {
        ("BALCONY", True),
        ("WINDOW", False),
    }
    assert np.array_equal(revision.labels == WINDOW, labels == WINDOW)
    assert iou(revision.labels, truth, BALCONY) > iou(labels, truth, BALCONY) + 0.03


def test_classes_with_unknown_names_can_be_revised():
    truth = window_grid()
    labels, _ = coarse(truth)
    labels[:, 50:60] = 2
    names = ("Wand", "Fenster", "Baum")
    assert revise(photograph(truth), labels, names).elements == ()
    revised = revise(photograph(truth), labels, names, targets=["fenster"]).labels
    assert ((labels == WALL) & (revised == WINDOW)).any()
    assert (revised[labels == 2] == 2).all()


def test_each_rule_has_its_own_choice_of_classes():
    labels = wall()
    chosen = {rule: revise(blank(labels), labels, CLASSES, rule=rule).targets for rule in RULES}
    assert chosen == {"default": ("window", "door"), "paper": ("window",), "none": ()}


def test_masks_of_any_integer_type_and_layout_give_one_result():
    truth = window_grid()
    photo, (labels, _) = photograph(truth), coarse(truth)
    expected = revise(photo, labels, CLASSES).labels
    other = revise(np.asfortranarray(photo), np.asfortranarray(labels, np.int64), CLASSES)
    assert np.array_equal(other.labels, expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rule": "best"}, "unknown revision rule 'best'; choose from default, paper, none"),
        ({"targets": ["gate"]}, "cannot revise 'gate': the classes are wall, window"),
        ({"photo": np.zeros((120, 160), np.uint8)}, "photo must be uint8"),
        ({"photo": np.zeros((120, 160, 3))}, "but is float64"),
        ({"labels": wall(160, 120)}, r"mask's shape is \(160, 120\)"),
        ({"labels": wall() + 9}, "holds id 9, but the 7 classes"),
        ({"labels": wall().astype(int) - 1}, "holds id -1"),
        ({"labels": wall().astype(int) + 256 + DOOR}, "holds id 258"),
        ({"labels": wall().astype(float)}, "must hold class indices"),
        ({"occlusion": np.zeros((3, 3), bool)}, "occlusion mask's shape"),
        ({"probabilities": np.full((3, 4, 7), -2.0)}, "must lie from 0 to 1, but reach -2.0"),
        ({"probabilities": np.full((3, 4, 7), np.nan)}, "must lie from 0 to 1, but reach nan"),
        ({"probabilities": np.zeros((7, 12, 16))}, r"\(height, width, 7 classes\)"),
    ],
)
def test_bad_input_is_named(change, message):
    arguments = {"photo": blank(wall()), "labels": wall(), "classes": CLASSES} | change
    with pytest.raises(FacadeError, match=message):
        revise(**arguments)


def test_the_revision_imports_no_jax():
    code = "import sys, facade_jax.lafr; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
