from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from facade_jax.data.example import HIDDEN, VISIBLE, Example
from facade_jax.data.occluders import paste_occluders, presumed_occlusion, without_labels_behind
from facade_jax.data.synthesis import CLASSES, render_facade
from facade_jax.vocabulary import IGNORE


def blank(height=90, width=120):
    return Example(np.full((height, width, 3), 200, np.uint8), np.zeros((height, width), np.uint8))


def black_square(rng):
    return np.full((20, 20, 4), (0, 0, 0, 255), np.uint8)


@pytest.mark.parametrize("known", [True, False])
def test_exactly_the_pasted_pixels_become_hidden(known):
    example = blank()._replace(occlusion=np.zeros((90, 120), np.uint8) if known else None)
    pasted = paste_occluders(example, np.random.default_rng(0), black_square)
    covered = pasted.photo[..., 0] == 0
    assert covered.any()
    expected = np.where(covered, HIDDEN, VISIBLE if known else IGNORE)
    np.testing.assert_array_equal(pasted.occlusion, expected)
    assert not pasted.labels.any()
    assert (example.photo == 200).all()
    assert not known or not example.occlusion.any()


def test_threads_paste_what_one_thread_does():
    def paste(seed):
        return paste_occluders(blank(), np.random.default_rng(seed)).photo

    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(paste, range(12)))
    np.testing.assert_array_equal(threaded, [paste(seed) for seed in range(12)])


def test_trees_are_not_presumed_visible_but_some_of_every_class_is():
    leaked = hidden = 0
    seen = np.zeros(len(CLASSES))
    for seed in range(20):
        example = render_facade(seed, (500, 450))
        presumed = presumed_occlusion(example._replace(occlusion=None), CLASSES)
        assert np.isin(presumed, (VISIBLE, IGNORE)).all()
        hidden += (example.occlusion == HIDDEN).sum()
        leaked += (example.occlusion[presumed == VISIBLE] == HIDDEN).sum()
        seen += np.bincount(example.labels[presumed == VISIBLE], minlength=len(CLASSES))
    assert leaked / hidden < 0.02
    assert seen.min() > 5000


def test_grey_twigs_are_ignored_unless_they_are_a_railing():
    example = blank(600, 600)
    twigs = np.random.default_rng(0).integers(250, 350, (60, 2, 2), np.int32)
    cv2.polylines(example.photo, list(twigs), False, (60, 60, 60))
    presumed = presumed_occlusion(example, ["wall", "balcony"])
    assert (presumed[260:340, 260:340] == IGNORE).all()
    assert (presumed[:200] == VISIBLE).all()
    example.labels[245:355, 245:355] = 1
    assert (presumed_occlusion(example, ["wall", "balcony"]) == VISIBLE).all()


def test_labelled_occluders_unlabelled_pixels_and_darkness_are_ignored():
    example = blank()
    example.labels[:10], example.labels[10:20] = 1, IGNORE
    presumed = presumed_occlusion(example, ["wall", "Tree"])
    assert (presumed[:20] == IGNORE).all()
    assert (presumed[20:] == VISIBLE).all()
    night = blank()._replace(photo=example.photo // 10)
    assert (presumed_occlusion(night, ["wall"]) == IGNORE).all()


def test_little_real_vegetation_is_presumed_visible(real_data):
    leaked = total = 0
    for path in sorted((real_data / "hslu/train/images").iterdir()):
        photo = cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)
        railings, vegetation = np.zeros((2, *photo.shape[:2]), np.uint8)
        masks = {"0": railings, "3": railings, "8": vegetation}
        for line in (real_data / f"hslu/train/labels/{path.stem}.txt").read_text().splitlines():
            kind, *points = line.split()
            if kind in masks:
                outline = np.array(points, float).reshape(-1, 2) * photo.shape[1::-1]
                cv2.fillPoly(masks[kind], [outline.round().astype(np.int32)], 1)
        presumed = presumed_occlusion(Example(photo, railings), ["wall", "balcony"])
        leaked += vegetation[presumed == VISIBLE].sum()
        total += vegetation.sum()
    print(f"{leaked / total:.1%} of vegetation pixels are presumed visible")
    assert leaked / total < 0.03


def test_a_pasted_tree_is_unlabelled_only_where_trees_are_a_class():
    labels, occlusion = np.uint8([[0, 0, 1]]), np.uint8([[VISIBLE, HIDDEN, HIDDEN]])
    example = Example(np.zeros((1, 3, 3), np.uint8), labels, occlusion)
    assert without_labels_behind(example, ("wall", "Tree")).labels.tolist() == [[0, IGNORE, 1]]
    assert without_labels_behind(example, ("wall", "door")).labels.tolist() == [[0, 0, 1]]
