import cv2
import numpy as np
import pytest

from facade_jax.data.example import HIDDEN, VISIBLE
from facade_jax.data.synthesis import CLASSES, render_facade, scene
from facade_jax.errors import FacadeError

SEEDS = range(60)


@pytest.fixture(scope="module")
def examples():
    return [render_facade(seed) for seed in SEEDS]


def test_the_seed_decides_everything(examples):
    for again, first in zip(render_facade(3), examples[3], strict=True):
        np.testing.assert_array_equal(again, first)
    assert len({example.photo.tobytes() for example in examples}) == len(SEEDS)


def test_default_sizes_vary_around_256(examples):
    sizes = {example.labels.shape for example in examples}
    assert len(sizes) > 30
    assert all(240 <= max(size) <= 272 for size in sizes)


def test_every_class_is_common_and_most_seeds_have_trees(examples):
    for index in range(len(CLASSES)):
        assert np.mean([(example.labels == index).any() for example in examples]) > 0.6
    assert 0.45 < np.mean([(example.occlusion == HIDDEN).any() for example in examples]) < 0.75


@pytest.mark.parametrize("size", [(32, 32), (33, 4000), (4000, 32), (301, 203), (1100, 1200)])
def test_any_size_shows_the_same_scene(size):
    example, reference = render_facade(4, size), render_facade(4, (512, 512))
    assert example.photo.shape == (*size, 3)
    assert {layer.dtype for layer in example} == {np.dtype(np.uint8)}
    assert (reference.occlusion == HIDDEN).mean() > 0.02
    for mask, expected in zip(example[1:], reference[1:], strict=True):
        expected = cv2.resize(expected, size[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        assert (mask == expected).mean() > 0.92


def test_trees_change_the_hidden_pixels_and_no_labels(monkeypatch):
    monkeypatch.setattr(scene, "_add_grain", lambda photo, rng: photo)
    with_trees = render_facade(4)
    monkeypatch.setattr(scene, "TREE_PROBABILITY", 0)
    bare = render_facade(4)
    np.testing.assert_array_equal(with_trees.labels, bare.labels)
    assert (bare.occlusion == VISIBLE).all()
    changed = (with_trees.photo != bare.photo).any(axis=2)
    hidden = with_trees.occlusion == HIDDEN
    assert changed[hidden].mean() > 0.999
    assert changed[cv2.dilate(with_trees.occlusion, np.ones((15, 15))) == VISIBLE].mean() < 1e-3


def test_labels_are_aligned_with_the_photo(monkeypatch):
    def paint_labels(canvas, rng, light):
        canvas.photo[:] = 255 * (canvas.labels == CLASSES.index("window"))[..., None]

    monkeypatch.setattr(scene, "illuminate", paint_labels)
    monkeypatch.setattr(scene, "TREE_PROBABILITY", 0)
    example = render_facade(4)
    windows = (example.labels == CLASSES.index("window")).astype(np.float32)
    shift, _ = cv2.phaseCorrelate(example.photo[..., 0].astype(np.float32), windows)
    assert np.abs(shift).max() < 0.15


@pytest.mark.parametrize(("seed", "size"), [(-1, None), (0, (0, 64))])
def test_bad_arguments_are_refused(seed, size):
    with pytest.raises(FacadeError):
        render_facade(seed, size)
