import cv2
import numpy as np
import pytest

from facade_jax.data import synthesis
from facade_jax.lafr import revise
from tests.lafr.scenes import (
    BALCONY,
    CLASSES,
    DOOR,
    ROOF,
    SHOP,
    TREE,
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


def seen_obliquely(labels):
    height, width = labels.shape
    frame = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    view = np.float32([[30, 0], [width - 20, 90], [width, height - 30], [0, height]])
    homography = cv2.getPerspectiveTransform(frame, view)
    return cv2.warpPerspective(labels, homography, (width, height), flags=cv2.INTER_NEAREST)


def count_regions(mask):
    return cv2.connectedComponents(np.uint8(mask), connectivity=4)[0] - 1


@pytest.mark.parametrize("view", [np.asarray, seen_obliquely])
@pytest.mark.parametrize("with_probabilities", [False, True])
def test_blobs_become_the_windows_of_the_photo(view, with_probabilities):
    truth = view(window_grid())
    labels, probabilities = coarse(truth)
    given = probabilities[::2, ::2] if with_probabilities else None
    revision = revise(photograph(truth), labels, CLASSES, probabilities=given)
    assert 1 - iou(revision.labels, truth) < 0.6 * (1 - iou(labels, truth))
    assert sum(element.revised for element in revision.elements) >= 19


def test_rendered_facades_gain():
    gains = []
    for seed in range(6):
        photo, truth, occlusion = synthesis.render_facade(seed, (448, 448))
        labels, probabilities = coarse(truth, seed, classes=synthesis.CLASSES)
        options = {"probabilities": probabilities, "occlusion": occlusion == 1}
        revised = revise(photo, labels, synthesis.CLASSES, **options).labels
        gains.append(iou(revised, truth) - iou(labels, truth))
    assert min(gains) > 0
    assert np.mean(gains) > 0.03


def test_without_lines_the_mask_alone_gives_the_sides():
    truth = window_grid()
    labels, _ = coarse(truth)
    assert iou(revise(blank(truth), labels, CLASSES).labels, truth) > iou(labels, truth) + 0.02


def test_a_side_without_a_line_follows_the_facades_vanishing_point():
    truth = seen_obliquely(window_grid())
    labels, _ = coarse(truth)
    seen = revise(photograph(truth), labels, CLASSES).elements[2].polygon
    unseen = truth.copy()
    (left, top), (right, bottom) = seen.min(axis=0).astype(int), seen.max(axis=0).astype(int)
    unseen[top - 5 : bottom + 5, left - 5 : right + 5] = WALL
    guessed = revise(photograph(unseen), labels, CLASSES).elements[2].polygon
    (run, rise), (true_run, true_rise) = guessed[1] - guessed[0], seen[1] - seen[0]
    assert true_rise / true_run > 0.15
    assert rise / run == pytest.approx(true_rise / true_run, abs=0.03)


@pytest.mark.parametrize("shift", [0, 2, 6])
def test_a_sharp_mask_outranks_the_lines_of_the_photo(shift):
    labels = window_grid()
    photo = photograph(np.roll(labels, (shift, shift), axis=(0, 1)))
    assert np.array_equal(revise(photo, labels, CLASSES).labels, labels)


@pytest.mark.parametrize("make_photo", [photograph, blank])
def test_a_sharp_oblique_mask_is_kept(make_photo):
    labels = seen_obliquely(window_grid())
    assert iou(revise(make_photo(labels), labels, CLASSES).labels, labels) > 0.99


def test_probabilities_pull_a_side_to_where_they_fall():
    labels, _ = coarse(window_grid())

    def left_side(shift):
        probabilities = np.zeros((*labels.shape, len(CLASSES)), np.float32)
        probabilities[..., WINDOW] = np.roll(window_grid(), shift, axis=1)
        revision = revise(blank(labels), labels, CLASSES, probabilities=probabilities)
        return np.mean([element.polygon[0, 0] for element in revision.elements])

    assert left_side(2) > left_side(0) + 0.3 > left_side(-2) + 0.6


def test_lines_far_from_the_mask_are_refused():
    truth = window_grid()
    labels, _ = coarse(truth)
    frames = cv2.dilate(truth, np.ones((21, 21), np.uint8))
    assert iou(revise(photograph(frames), labels, CLASSES).labels, truth) > iou(labels, truth)


def test_lines_of_an_occluder_are_ignored():
    truth = window_grid()
    labels, _ = coarse(truth)
    misleading = photograph(np.roll(truth, 2, axis=1))
    unguided = revise(blank(truth), labels, CLASSES).labels
    hidden = revise(misleading, labels, CLASSES, occlusion=np.ones(truth.shape, bool)).labels
    assert np.array_equal(hidden, unguided)
    assert not np.array_equal(revise(misleading, labels, CLASSES).labels, unguided)


def test_the_result_scales_with_the_photo():
    truth = window_grid()
    labels, _ = coarse(truth)
    large_truth, large = (mask.repeat(5, axis=0).repeat(5, axis=1) for mask in (truth, labels))
    small = revise(photograph(truth), labels, CLASSES).labels
    assert iou(revise(photograph(large_truth), large, CLASSES).labels[2::5, 2::5], small) > 0.97


@pytest.mark.parametrize("make_photo", [photograph, blank])
@pytest.mark.parametrize("seed", range(10))
def test_arches_are_left_alone(make_photo, seed):
    rng = np.random.default_rng(seed)
    radius, height = rng.integers(12, 40), rng.integers(30, 90)
    rise = int(radius * rng.uniform(0.5, 1))
    labels = wall(160, 120)
    cv2.ellipse(labels, (60, 50), (int(radius), rise), 0, 180, 360, WINDOW, -1)
    labels[50 : 50 + height, 60 - radius : 61 + radius] = WINDOW
    revision = revise(make_photo(labels), labels, CLASSES)
    assert np.array_equal(revision.labels, labels)
    assert [element.revised for element in revision.elements] == [False]


@pytest.mark.parametrize("seed", range(50))
def test_merged_windows_are_left_alone(seed):
    rng = np.random.default_rng(seed)
    gap, bridge, drop = rng.integers(5, 25), rng.integers(2, 22), rng.integers(0, 22)
    truth = wall()
    truth[30:74, 20:50] = truth[30:74, 50 + gap : 80 + gap] = WINDOW
    labels = truth.copy()
    labels[30 + drop : 30 + drop + bridge, 50 : 50 + gap] = WINDOW
    if seed % 2:
        truth, labels = truth.T, labels.T
    revision = revise(photograph(truth), labels, CLASSES)
    assert np.array_equal(revision.labels, labels)
    assert [element.revised for element in revision.elements] == [False]


@pytest.mark.parametrize("seed", range(25))
def test_elements_grow_only_over_wall_and_roof_and_never_into_each_other(seed):
    truth, labels = cluttered(seed)
    revised = revise(photograph(truth), labels, CLASSES).labels
    changed = revised != labels
    assert changed.any()
    assert not np.isin(labels[changed], [TREE, BALCONY, SHOP]).any()
    assert np.isin(labels[changed & np.isin(revised, [WINDOW, DOOR])], [WALL, ROOF]).all()
    assert np.isin(labels[changed & ~np.isin(revised, [WINDOW, DOOR])], [WINDOW, DOOR]).all()
    before, after = (
        cv2.connectedComponents(np.uint8(mask == WINDOW), connectivity=4)[1]
        for mask in (labels, revised)
    )
    large = np.bincount(before.ravel()) >= 9
    for region in range(1, after.max() + 1):
        sources = np.unique(before[(after == region) & (before > 0)])
        assert large[sources].sum() <= 1


@pytest.mark.parametrize("seed", range(25))
def test_the_order_of_instances_does_not_matter(seed):
    _, labels = cluttered(seed)
    revised = revise(blank(labels), labels, CLASSES).labels
    mirrored = revise(blank(labels), labels[:, ::-1], CLASSES).labels
    assert np.array_equal(mirrored[:, ::-1], revised)


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_classes_does_not_matter(seed):
    truth, labels = cluttered(seed)
    swap = np.arange(256, dtype=np.uint8)
    swap[: len(CLASSES)] = swap[: len(CLASSES)][::-1].copy()
    revised = revise(photograph(truth), labels, CLASSES).labels
    swapped = revise(photograph(truth), swap[labels], CLASSES[::-1]).labels
    assert np.array_equal(swap[swapped], revised)


def test_a_mirrored_photo_gives_nearly_the_mirrored_result():
    # Ties between gradients go one way, so the segments differ a little.
    truth = seen_obliquely(window_grid())
    photo, (labels, _) = photograph(truth), coarse(truth)
    mirrored = revise(photo[:, ::-1], labels[:, ::-1], CLASSES).labels[:, ::-1]
    assert iou(mirrored, revise(photo, labels, CLASSES).labels) > 0.985


def test_freed_pixels_go_to_the_class_beside_them():
    truth = wall()
    truth[:60] = ROOF
    truth[30:90, 60:100] = WINDOW
    labels = truth.copy()
    labels[27:30, 75:80] = labels[40:45, 57:60] = labels[70:75, 100:103] = WINDOW
    assert np.array_equal(revise(photograph(truth), labels, CLASSES).labels, truth)


def test_a_window_behind_a_tree_keeps_its_whole_outline():
    truth = wall()
    truth[30:90, 60:100] = WINDOW
    labels = cv2.circle(truth.copy(), (100, 85), 20, TREE, -1)
    revision = revise(photograph(labels), labels, CLASSES)
    assert np.array_equal(revision.labels, labels)
    (window,) = revision.elements
    np.testing.assert_allclose(window.polygon, [[60, 30], [100, 30], [100, 90], [60, 90]], atol=0.5)


def test_elements_on_the_border_stay_on_it_and_do_not_wrap_round():
    truth = window_grid(2, 2)[40:, 37:]
    labels, _ = coarse(truth)
    revision = revise(photograph(truth), labels, CLASSES)
    assert iou(revision.labels, truth) > iou(labels, truth)
    assert revision.labels[0, 0] == WINDOW
    assert (revision.labels[-10:] == WALL).all() and (revision.labels[:, -10:] == WALL).all()
    assert count_regions(revision.labels == WINDOW) == 4
    assert min(element.polygon.min() for element in revision.elements) == 0
