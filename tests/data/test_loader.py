import numpy as np
import pytest

from facade_jax.data.augment import Augmentation
from facade_jax.data.datasets import Dataset
from facade_jax.data.example import HIDDEN, VISIBLE, Example
from facade_jax.data.loader import Loader
from facade_jax.imaging.scaling import working_size
from facade_jax.vocabulary import IGNORE


def numbered(count):
    """Each photo's labels are its own number."""

    def read(stem):
        return Example(np.full((40, 30, 3), 128, np.uint8), np.full((40, 30), int(stem), np.uint8))

    return Dataset("numbers", tuple("abcdef"), tuple(map(str, range(count))), read)


def loader(seed=0, **augmentation):
    return Loader(numbered(6), Augmentation((32, 32), **augmentation), 3, seed, (40, 40))


def test_a_batch_depends_only_on_the_seed_and_the_step():
    streamed = list(loader().batches(2, 6))
    np.testing.assert_equal(streamed[-1], loader().batch(5))
    assert not np.array_equal(loader(seed=1).batch(5).labels, streamed[-1].labels)


def test_each_epoch_shows_each_photo_once():
    shown = [int(mask.min()) for batch in loader().batches(0, 4) for mask in batch.labels]
    assert sorted(shown[:6]) == sorted(shown[6:]) == list(range(6))
    assert shown[:6] != shown[6:]


def test_shares_count_the_whole_batch():
    batch = loader(scale=(0.5, 0.5)).batch(0)
    np.testing.assert_allclose(batch.labelled_share, 20 * 15 / 32**2)
    assert (batch.occlusion == IGNORE).all()


def test_a_whole_photo_fills_its_crop():
    whole = Loader(numbered(6), Augmentation((40, 40), (1, 1)), 3, 0, (40, 40), whole_photos=True)
    assert (whole.batch(0).labelled_share == 1).all()


def test_pasted_occluders_supply_the_mask():
    masks = [batch.occlusion for batch in loader(occluder_probability=1).batches(0, 4)]
    assert {VISIBLE, HIDDEN} <= set(np.unique(masks))


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ((600, 400), (600, 400)),
        ((4000, 3000), (700, 525)),
        ((800, 600), (700, 525)),
        ((250, 100), (500, 200)),
        ((1, 1), (4, 4)),
        ((20000, 150), (20000, 150)),
    ],
)
def test_working_size(shape, expected):
    assert working_size(shape, (500, 700)) == expected
