"""The readers whose labels are stored pixel by pixel, in the layouts that their authors use."""

import numpy as np
import pytest
from PIL import Image

from facade_jax.data.datasets import dataset_classes, open_dataset
from facade_jax.data.splits import split_dataset
from facade_jax.errors import FacadeError
from facade_jax.imaging.classes import palette
from facade_jax.imaging.masks.files import write_mask
from facade_jax.vocabulary import IGNORE

PHOTO = np.full((2, 3, 3), 90, np.uint8)
IDS = np.array([[1, 2, 3], [4, 5, 6]], np.uint8)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def names(dataset, stem):
    return [None if i == IGNORE else dataset.classes[i] for i in dataset.example(stem).labels.flat]


@pytest.fixture
def ecp(tmp_path):
    colours = palette(["window", "wall", "balcony", "door", "chimney", "sky"]).reshape(2, 3, 3)
    colours[1, 2] = 0
    for stem in ("monge_1", "monge_2"):
        save(tmp_path / f"ECP/images/{stem}.jpg", PHOTO)
        save(tmp_path / f"ECP/masks/{stem}_mask.png", colours)
    save(tmp_path / "ECP/images/monge_51.jpg", PHOTO)  # distributed without a mask
    (tmp_path / "ECP/masks/process.m").touch()
    return tmp_path / "ECP"


def test_ecp_is_read_from_its_folder_or_its_repository(ecp):
    for root in (ecp, ecp.parent):
        dataset = open_dataset("ecp", root)
        assert (dataset.stems, dataset.classes) == (("monge_1", "monge_2"), dataset_classes("ecp"))
    assert names(dataset, "monge_1") == ["window", "wall", "balcony", "door", "chimney", None]
    np.testing.assert_array_equal(dataset.photo("monge_1"), PHOTO)


def test_a_subset_holds_nothing_else(ecp):
    subset = open_dataset("ecp", ecp).subset(["monge_2"])
    assert len(subset) == 1
    with pytest.raises(FacadeError, match="has no monge_1"):
        subset.labels("monge_1")


@pytest.mark.parametrize(
    ("removed", "message"),
    [
        ("images/monge_2.jpg", "no photo for .*monge_2_mask"),
        ("masks/monge_2_mask.png", r"no labels for .*monge_2\.jpg"),
    ],
)
def test_a_missing_partner_is_named_on_opening(ecp, removed, message):
    (ecp / removed).unlink()
    with pytest.raises(FacadeError, match=message):
        open_dataset("ecp", ecp)


def test_a_size_mismatch_is_named(ecp):
    save(ecp / "images/monge_2.jpg", PHOTO[:1])
    with pytest.raises(FacadeError, match=r"monge_2_mask\.png is 3x2, but its photo .* is 3x1"):
        open_dataset("ecp", ecp)
    save(ecp / "images/monge_2.jpg", PHOTO.swapaxes(0, 1))
    with pytest.raises(FacadeError, match="is 2x3"):
        open_dataset("ecp", ecp).example("monge_2")


def artdeco(root, text):
    save(root / "images/facade_1.png", PHOTO)
    (root / "labels").mkdir()
    (root / "labels/facade_1.txt").write_bytes(text.encode())
    return open_dataset("artdeco", root)


@pytest.mark.parametrize("text", ["0 3 -1\n4 5 6\n", "\ufeff0\t3\t-1 \r\n4  5 6\r\n\r\n"])
def test_artdeco_matrices(tmp_path, text):
    dataset = artdeco(tmp_path, text)
    assert names(dataset, "facade_1") == ["door", "window", None, "wall", "sky", "roof"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "empty"), ("0 3 1\n", "is 3x1"), ("0 3 1\n4 5", "columns"), ("0 3 1\n4 5 9", "id 9")],
)
def test_a_bad_artdeco_matrix_is_named(tmp_path, text, message):
    with pytest.raises(FacadeError, match=rf"facade_1\.txt.*{message}"):
        artdeco(tmp_path, text).example("facade_1")


def test_ruemonge_follows_its_lists(tmp_path):
    folder = tmp_path / "data/RueMonge2014"
    for part, stem in [("train", "a"), ("train", "unlisted"), ("val", "b")]:
        save(folder / part / f"img/{stem}.jpg", PHOTO)
        save(folder / part / f"label/{stem}.png", IDS - 1)
    (folder / "train.txt").write_bytes(b"/img/a.jpg /label/a.png\r\n\r\n")
    train, _, test = split_dataset(open_dataset("ruemonge", tmp_path))
    assert (train.stems, test.stems) == (("a",), ("b",))
    assert names(test, "b") == [None, "window", "wall", "balcony", "door", "roof"]


def test_cmp_holds_out_every_fifth_number(tmp_path):
    for name in ("base/cmp_b0004", "base/cmp_b0005", "extended/cmp_x0010"):
        save(tmp_path / f"{name}.jpg", PHOTO)
        write_mask(tmp_path / f"{name}.png", IDS, dataset_classes("ecp"))
    train, _, test = split_dataset(open_dataset("cmp", tmp_path))
    assert (train.stems, test.stems) == (("cmp_b0004",), ("cmp_b0005", "cmp_x0010"))
    assert names(train, "cmp_b0004")[:4] == ["background", "facade", "window", "door"]
    assert len(open_dataset("cmp", tmp_path / "base")) == 2
