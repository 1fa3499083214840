import numpy as np
import pytest
from PIL import Image

from facade_jax.data.datasets import open_dataset
from facade_jax.data.example import HIDDEN, VISIBLE
from facade_jax.errors import FacadeError

NAMES = "names: [window, wall, vegetation]\n"


def add(root, stem, labels="", folder="train/{}"):
    for kind in ("images", "labels"):
        (root / folder.format(kind)).mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (20, 10)).save(root / folder.format("images") / f"{stem}.jpg")
    (root / folder.format("labels") / f"{stem}.txt").write_bytes(labels.encode())


def open_with(root, settings=NAMES + "train: train/images"):
    (root / "data.yaml").write_text(settings)
    return open_dataset("yolo", root)


@pytest.mark.parametrize("step", [1, -1])
def test_a_window_survives_in_its_wall_and_a_tree_covers_both(tmp_path, step):
    window, wall = "0 0.2 0.5 0.2 0.4", "1 0 0 0.5 0 0.5 1 0 1"
    tree = "2 0.2 0 0.9 0 0.9 1 0.2 1"
    add(tmp_path, "a", "\r\n\r\n".join([window, wall, tree][::step]))
    dataset = open_with(tmp_path)
    assert dataset.classes == ("window", "wall", "vegetation", "background")
    _, labels, occlusion = dataset.example("a")
    assert labels[5].tolist() == [1, 1, 0, 0] + [2] * 14 + [3, 3]
    np.testing.assert_array_equal(occlusion, np.where(labels == 2, HIDDEN, VISIBLE))


def test_an_empty_label_file_is_all_background(tmp_path):
    add(tmp_path, "a")
    assert (open_with(tmp_path).labels("a") == 3).all()


@pytest.mark.parametrize(
    ("layout", "paths"),
    [
        ("PART/{}", "train: /home/x/set/train/images\nval: /home/x/set/valid/images"),
        ("PART/{}", "train: C:\\set\\train\\images\nval: C:\\set\\valid\\images"),
        ("PART/{}", "train: ../train/images\nval: ../valid/images\ntest: ../test/images"),
        ("{}/PART", "path: /mnt/set\ntrain: [images/train]\nval: images/valid\ntest:"),
    ],
)
def test_paths_from_another_machine(tmp_path, layout, paths):
    for part in ("train", "valid"):
        add(tmp_path, "1", folder=layout.replace("PART", part))
    dataset = open_with(tmp_path, "names: {1: no, 0: yes}\n" + paths)
    assert dataset.parts == {"train": ("1",), "valid": ("valid/1",)}
    assert dataset.classes == ("yes", "no", "background")


def test_training_photos_are_not_also_validation(tmp_path):
    add(tmp_path, "a")
    dataset = open_with(tmp_path, NAMES + "train: train/images\nval: train/images")
    assert dataset.parts == {"train": ("a",)}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("3 0 0 1 0 1 1", "class 3 is not among"),
        ("0 0 0 1 0 1\n0 0 0 1 1", "pairs of x and y"),
        ("0 2 2 18 2 18 8", "fractions"),
        ("window 0 0 1 0 1 1", "'window'"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    add(tmp_path, "a", f"\n{line}")
    with pytest.raises(FacadeError, match=rf"a\.txt, line 2: .*{message}"):
        open_with(tmp_path)


@pytest.mark.parametrize(
    "settings", ["names: [", "train: x", NAMES + "train: gone", "names: {1: a}\ntrain: train"]
)
def test_bad_settings_are_named(tmp_path, settings):
    add(tmp_path, "a")
    with pytest.raises(FacadeError, match=r"data\.yaml: [^\n]*$"):
        open_with(tmp_path, settings)
