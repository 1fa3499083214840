import numpy as np
import pytest

from facade_jax.data.augment import Augmentation, augment
from facade_jax.data.example import HIDDEN, VISIBLE, Example
from facade_jax.data.synthesis import render_facade
from facade_jax.errors import FacadeError
from facade_jax.vocabulary import IGNORE


def grey(values, labels):
    return Example(np.dstack([values] * 3).astype(np.uint8), labels.astype(np.uint8))


@pytest.mark.parametrize("scale", [0.3, 0.5, 0.73, 1.0, 1.37, 2.0])
@pytest.mark.parametrize("axis", [0, 1])
def test_labels_stay_aligned_with_the_photo(scale, axis):
    # The label is the pixel's position, and the photo is four times that.
    position = np.indices((60, 60))[axis]
    settings = Augmentation((48, 48), (scale, scale))
    result = augment(grey(4 * position, position), settings, np.random.default_rng(1))
    error = (result.photo[..., 0] / 4 - result.labels)[result.labels != IGNORE]
    # Halving puts every new centre midway between two labels, so either is half a pixel off.
    assert abs(error.mean()) <= (0.5 if scale == 0.5 else 0.2)
    assert np.abs(error).max() <= 0.75


def test_a_small_photo_is_mirrored_and_its_padding_ignored():
    values = np.random.default_rng(0).integers(0, 200, (10, 12))
    example = grey(values, values)._replace(occlusion=np.zeros((10, 12), np.uint8))
    offsets = set()
    for seed in range(5):
        result = augment(
            example, Augmentation((40, 30), (1, 1), False), np.random.default_rng(seed)
        )
        top, left = np.argwhere(result.labels != IGNORE)[0]
        offsets.add((top, left))
        margins = (top, 30 - top), (left, 18 - left)
        np.testing.assert_array_equal(result.photo[..., 0], np.pad(values, margins, "reflect"))
        np.testing.assert_array_equal(
            result.labels, np.pad(values, margins, constant_values=IGNORE)
        )
        np.testing.assert_array_equal(result.occlusion == VISIBLE, result.labels != IGNORE)
    assert len(offsets) > 1


@pytest.mark.parametrize("scale", [0.33, 0.55])
def test_shrinking_averages_fine_stripes(scale):
    stripes = np.indices((300, 300))[1] % 2
    settings = Augmentation((64, 64), (scale, scale))
    result = augment(grey(255 * stripes, stripes), settings, np.random.default_rng(0))
    assert np.abs(result.photo - 127.5).max() < 50


def test_the_result_depends_only_on_the_rng_and_the_input_is_kept():
    example = render_facade(0)
    settings = Augmentation((96, 128), colour=0.4, occluder_probability=1)
    first, again, other = (augment(example, settings, np.random.default_rng(s)) for s in (1, 1, 2))
    assert all(map(np.array_equal, first, again))
    assert not np.array_equal(first.photo, other.photo)
    assert all(map(np.array_equal, example, render_facade(0)))


def test_unknown_occlusion_is_ignored_except_under_pasted_trees():
    example = render_facade(0)._replace(occlusion=None)
    for probability, values in ((0, {IGNORE}), (1, {IGNORE, HIDDEN})):
        settings = Augmentation((96, 96), occluder_probability=probability)
        assert set(augment(example, settings, np.random.default_rng(0)).occlusion.flat) == values


def test_colour_jitter_and_flips_vary_from_draw_to_draw():
    example = grey(np.full((8, 8), 120), np.indices((8, 8))[1])
    settings = Augmentation((8, 8), (1, 1), colour=0.3)
    results = [augment(example, settings, np.random.default_rng(seed)) for seed in range(30)]
    levels = [result.photo.mean() for result in results]
    assert 78 < min(levels) < 105 < 135 < max(levels) < 166
    assert {result.labels[0, 0] for result in results} == {0, 7}


@pytest.mark.parametrize(
    "bad", [{"crop": (0, 8)}, {"scale": (2, 1)}, {"colour": -1}, {"occluder_probability": 50}]
)
def test_bad_settings_are_named(bad):
    with pytest.raises(FacadeError, match=next(iter(bad))):
        Augmentation(**{"crop": (8, 8), **bad})


@pytest.mark.parametrize("seed", range(4))
def test_labels_follow_a_stretched_and_oblique_photo(seed):
    squares = (np.indices((200, 200)) // 20).sum(0) % 2
    settings = Augmentation((96, 96), (1, 1), stretch=0.4, oblique_probability=1)
    result = augment(grey(255 * squares, squares), settings, np.random.default_rng(seed))
    known = result.labels != IGNORE
    assert 0.5 < known.mean() < 1
    assert ((result.photo[..., 0] > 127) == result.labels)[known].mean() > 0.97


def test_dusk_darkens_only_a_bright_photo():
    settings, labels = Augmentation((8, 8), (1, 1), dusk_probability=1), np.zeros((8, 8))
    bright, dark = (
        augment(grey(labels + x, labels), settings, np.random.default_rng(0)) for x in (200, 40)
    )
    assert 60 < bright.photo.mean() < 180 and dark.photo.mean() == 40


def test_unlabelled_crops_are_drawn_again():
    labels = np.where(np.indices((16, 200))[1] < 100, 0, IGNORE)

    def labelled_share(least):
        settings = Augmentation((16, 16), (1, 1), min_labelled=least)
        crops = [
            augment(grey(labels, labels), settings, np.random.default_rng(s)) for s in range(40)
        ]
        return np.mean([crop.labels != IGNORE for crop in crops])

    assert labelled_share(0) < 0.7 and labelled_share(0.5) > 0.85


def test_a_worn_photo_is_grey_dim_and_blurred_with_its_labels_as_they_were():
    photo = np.random.default_rng(0).integers(100, 256, (32, 32, 3), np.uint8)
    example = Example(photo, photo[..., 0] % 3)
    settings = Augmentation((32, 32), (1, 1), flip=False, worn_probability=1)
    worn, labels, _ = augment(example, settings, np.random.default_rng(0))
    assert not np.ptp(worn, axis=-1).any() and worn.mean() < 0.61 * photo.mean()
    assert worn.std() / worn.mean() < 0.3 * photo.std() / photo.mean()
    np.testing.assert_array_equal(labels, example.labels)
