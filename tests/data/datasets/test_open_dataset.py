import numpy as np
import pytest
from PIL import Image

from facade_jax.data import synthesis
from facade_jax.data.datasets import DATASET_NAMES, dataset_classes, join_photos, open_dataset
from facade_jax.data.splits import split_dataset
from facade_jax.errors import FacadeError
from facade_jax.vocabulary import IGNORE

RENDERED = ("synthetic", "patterns")


def test_synthetic_facades_need_no_files():
    train, _, test = split_dataset(open_dataset("synthetic"))
    assert (len(train), len(test), test.classes) == (480, 32, tuple(synthesis.CLASSES))
    np.testing.assert_array_equal(test.labels(test.stems[0]), synthesis.render_facade(480).labels)


@pytest.mark.parametrize("name", [name for name in DATASET_NAMES if name not in RENDERED])
def test_a_wrong_folder_is_named(tmp_path, name):
    with pytest.raises(FacadeError, match="needs its folder"):
        open_dataset(name, None)
    for root in (tmp_path, tmp_path / "absent"):
        with pytest.raises(FacadeError, match=root.name):
            open_dataset(name, root)


def test_an_unknown_name_lists_the_known():
    with pytest.raises(FacadeError, match=r"'epc'; choose from .*ecp"):
        open_dataset("epc")


def test_unlabelled_photos_keep_apart_and_join(tmp_path):
    (tmp_path / "sub").mkdir()
    for grey, name in enumerate(["a.bmp", "a.png", "sub/a.png"]):
        Image.new("L", (3, 2), grey).save(tmp_path / name)
    photos = open_dataset("photos", tmp_path)
    assert (photos.stems, photos.classes) == (("a.bmp", "a.png", "sub/a"), ())

    joined = split_dataset(join_photos([photos, photos.subset(["a.png"])])).train
    examples = [joined.example(stem) for stem in joined.stems]
    assert [example.photo.max() for example in examples] == [0, 1, 2, 1]
    assert examples[0].labels.tolist() == [[IGNORE] * 3] * 2


@pytest.mark.parametrize(
    ("name", "folder", "size", "parts"),
    [
        ("ecp", "ecp", 104, {}),
        ("artdeco", "artdeco", 79, {}),
        ("ruemonge", "ruemonge2014", 219, {"train": 113, "val": 106}),
        ("cmp", "cmp", 378, {"train": 303, "test": 75}),
        ("hslu", "hslu", 384, {"train": 240, "valid": 94, "test": 50}),
        ("cfp", "cfp_sample", 1, {"train": 1, "val": 0, "test": 0}),
    ],
)
def test_real_datasets(real_data, name, folder, size, parts):
    dataset = open_dataset(name, real_data / folder)
    assert (len(dataset), dataset.classes) == (size, dataset_classes(name))
    assert {part: len(stems) for part, stems in dataset.parts.items()} == parts
    window = dataset.classes.index("window")
    shares = [(dataset.example(stem).labels == window).mean() for stem in dataset.stems[::20]]
    assert 0.05 < np.mean(shares) < 0.25
