import json

import numpy as np
import pytest
from PIL import Image

from facade_jax import FacadeError, evaluate
from facade_jax.data.datasets import open_dataset
from facade_jax.data.example import HIDDEN
from facade_jax.data.splits import split_dataset
from facade_jax.files import write_json
from facade_jax.imaging.masks.files import write_mask
from facade_jax.imaging.photo import Photo
from facade_jax.inference.parse import Parse
from facade_jax.vocabulary import IGNORE
from tests.data.datasets.test_cfp import annotate, shape

CLASSES = ["brick", "glass", "tree"]
LABELS = np.arange(200, dtype=np.uint8).reshape(10, 20) % 3


def lay_out(root, *names):
    """JPEGs are photos, PNGs masks and JSON files class lists."""
    for path in (root / name for name in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".jpg":
            Image.new("RGB", (20, 10)).save(path)
        elif path.suffix == ".png":
            write_mask(path, LABELS, CLASSES)
        else:
            write_json(path, CLASSES)


def predict_into(folder, stem):
    Parse.of_mask(Photo(np.zeros((10, 20, 3), np.uint8)), LABELS, CLASSES).save(folder, stem)


def box(label, left, top, right, bottom):
    return shape(label, [[left, top], [right, bottom]], "rectangle")


def areas(dataset, stem):
    names = dict(enumerate(dataset.classes)) | {IGNORE: None}
    return {names[i]: n for i, n in enumerate(np.bincount(dataset.labels(stem).flat)) if n}


@pytest.mark.parametrize(
    "names",
    [
        "images/a.jpg masks/a.png classes.json",
        "Photos/a.jpg labels/a_mask.png labels/classes.json __MACOSX/a.json",
        "a.jpg masks/a.png masks/classes.json notes.json",
        "a.jpg a.png classes.json",
        "a.jpg a_mask.png classes.json",
    ],
)
def test_masks_need_no_split_options(tmp_path, names):
    lay_out(tmp_path, *names.split())
    train, _, test = split_dataset(open_dataset("folder", tmp_path))
    assert (train.stems, test.stems, list(train.classes)) == (("a",), (), CLASSES)
    _, labels, occlusion = train.example("a")
    np.testing.assert_array_equal(labels, LABELS)
    np.testing.assert_array_equal(occlusion == HIDDEN, LABELS == 2)


def test_predictions_are_labels_only_in_the_folder_of_masks(tmp_path):
    lay_out(tmp_path, "a.jpg")
    predict_into(tmp_path / "results", "a")
    with pytest.raises(FacadeError, match="found no labels"):
        open_dataset("folder", tmp_path)
    predict_into(tmp_path / "masks", "a")
    assert open_dataset("folder", tmp_path).stems == ("a",)
    assert evaluate("folder", tmp_path, predictions=tmp_path / "results").mean_iou == 100


@pytest.mark.parametrize("pattern", ["{part}/{role}/{file}", "{role}/{part}/{file}"])
def test_subfolders_are_parts(tmp_path, pattern):
    lay_out(tmp_path, "classes.json")
    for part, stem in [("train", "1"), ("train", "x/2"), ("valid", "1"), ("valid", "3")]:
        for role, suffix in [("images", ".jpg"), ("masks", ".png")]:
            lay_out(tmp_path, pattern.format(part=part, role=role, file=stem + suffix))
    train, _, test = split_dataset(open_dataset("folder", tmp_path))
    assert (train.stems, test.stems) == (("train/1", "x/2"), ("3", "valid/1"))


def test_pixels_are_read_only_when_asked_for(tmp_path):
    lay_out(tmp_path, "a.jpg", "a.png", "classes.json")
    dataset = open_dataset("folder", tmp_path)
    write_mask(tmp_path / "a.png", LABELS + 1, CLASSES)
    with pytest.raises(FacadeError, match=r"a\.png.*start at 1"):
        dataset.example("a")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("a.jpg", "found no labels"),
        ("a.jpg a.png", r"classes\.json: no such file"),
        ("a.jpg a.png b.jpg classes.json", r"no labels for .*b\.jpg"),
        ("a.jpg masks/a.png masks/b.png classes.json", r"no photo for .*b\.png"),
        ("a.jpg masks/a.png labels/a.png classes.json", "same stem"),
        ("a.jpg a.png val/b.jpg val/b.png classes.json", r"a\.png: lies outside the parts"),
        ("val/a.jpg val/a.png valid/b.jpg valid/b.png", "both val/ and valid/"),
        ("a.jpg a.json", r"a\.json: not a LabelMe annotation"),
    ],
)
def test_a_wrong_layout_is_named(tmp_path, names, message):
    lay_out(tmp_path, *names.split())
    with pytest.raises(FacadeError, match=message):
        open_dataset("folder", tmp_path)


def test_class_lists_must_agree(tmp_path):
    lay_out(tmp_path, "a.jpg", "masks/a.png", "masks/classes.json")
    write_json(tmp_path / "classes.json", CLASSES[::-1])
    with pytest.raises(FacadeError, match="differ"):
        open_dataset("folder", tmp_path)


def test_labelme_gives_the_classes_that_were_drawn(tmp_path, caplog):
    shapes = [
        box("__ignore__", 0, 0, 20, 1),
        box("Shutter ", 2, 2, 4, 5),
        box("_background_", 8, 8, 10, 10),
        box("wall", 0, 0, 10, 10),
        shape("a note", [[3, 3]], "point"),
    ]
    annotate(tmp_path, shapes)
    annotate(tmp_path, [box("tree", 0, 0, 9, 9), box("shutter", 8, 8, 10, 10)], stem="b")
    write_json(tmp_path / "splits.json", {"1": ["b"]})
    predict_into(tmp_path / "results", "a")
    dataset = open_dataset("folder", tmp_path)
    assert dataset.classes == ("shutter", "tree", "wall", "background")
    assert dataset.parts == {"train": ("a", "b")}
    assert areas(dataset, "a") == {"shutter": 6, "wall": 80, "background": 94, None: 20}
    assert areas(dataset, "b") == {"shutter": 3, "tree": 81, "background": 116}
    assert not caplog.text


def test_a_misspelt_label_is_a_warning_or_with_a_class_list_an_error(tmp_path, caplog):
    annotate(tmp_path, [box("window", 0, 0, 2, 2)])
    annotate(tmp_path, [box("windw", 0, 0, 2, 2)], stem="b")
    open_dataset("folder", tmp_path)
    assert "b.json) are read as two classes" in caplog.text
    (tmp_path / "classes.json").write_text(json.dumps(["Window"]))
    with pytest.raises(FacadeError, match=r"b\.json: the label 'windw' is not one of Window, back"):
        open_dataset("folder", tmp_path)


def test_labelme_files_that_cannot_be_trained_on(tmp_path):
    annotate(tmp_path)
    with pytest.raises(FacadeError, match="hold no polygon"):
        open_dataset("folder", tmp_path)
    annotate(tmp_path, [box(" ", 0, 0, 2, 2)])
    with pytest.raises(FacadeError, match=r"a\.json: a shape has the label ' '"):
        open_dataset("folder", tmp_path)
    lay_out(tmp_path, "masks/a.png")
    with pytest.raises(FacadeError, match=r"both masks .* and LabelMe"):
        open_dataset("folder", tmp_path)


def test_a_model_is_scored_on_a_folder_without_parts(tmp_path, model_folder):
    annotate(tmp_path, [box("window", 0, 0, 9, 9)])
    scores = evaluate("folder", tmp_path, model=model_folder, refine="none")
    assert scores.as_dict()["iou"].keys() == {"window", "background"}
