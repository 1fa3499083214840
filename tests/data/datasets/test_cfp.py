import base64
import json

import numpy as np
import pytest
from PIL import Image

from facade_jax.data.datasets import open_dataset
from facade_jax.data.example import HIDDEN
from facade_jax.data.splits import split_dataset
from facade_jax.errors import FacadeError


def shape(label, points, kind="polygon"):
    return {"label": label, "points": points, "shape_type": kind}


def annotate(folder, shapes=(), stem="a", photo=None, **fields):
    Image.new("RGB", (20, 10)).save(folder / (photo or f"{stem}.png"))
    usual = {"imagePath": "gone.jpg", "imageData": None, "imageHeight": 10, "imageWidth": 20}
    (folder / f"{stem}.json").write_text(json.dumps(usual | {"shapes": shapes} | fields))


def test_shapes_are_painted_by_class_not_by_their_order_in_the_file(tmp_path):
    shapes = [
        shape("tree", [[5, 0], [7, 10]], "rectangle"),
        shape("Window", [[6, 5], [2, 1]], "rectangle"),
        shape("building", [[0, 0], [10, 0], [10, 10], [0, 10]]),
        shape("door", [[1, 1], [9, 9]]),
        shape("door", []),
        shape("sign", [[15, 5], [15, 7]], "circle"),
        shape("a note", [[3, 3]], "point"),
    ]
    annotate(tmp_path, shapes)
    dataset = open_dataset("cfp", tmp_path)
    _, labels, occlusion = dataset.example("a")
    areas = {dataset.classes[i]: n for i, n in enumerate(np.bincount(labels.flat)) if n}
    assert areas == {"background": 88, "building": 68, "window": 12, "tree": 20, "sign": 12}
    np.testing.assert_array_equal(occlusion == HIDDEN, labels == dataset.classes.index("tree"))


def test_a_photo_is_found_by_a_windows_path_or_inside_the_file(tmp_path):
    annotate(tmp_path, stem="a", photo="other.png", imagePath=r"..\photos\other.png")
    data = base64.b64encode((tmp_path / "other.png").read_bytes()).decode()
    annotate(tmp_path, stem="b", photo="other.png", imageData=data)
    dataset = open_dataset("cfp", tmp_path)
    assert [dataset.photo(stem).shape for stem in "ab"] == [(10, 20, 3)] * 2


def test_a_photo_without_labels_is_named_and_left_out(tmp_path, caplog):
    annotate(tmp_path)
    Image.new("RGB", (2, 2)).save(tmp_path / "new.jpg")
    assert open_dataset("cfp", tmp_path).stems == ("a",)
    assert "new.jpg" in caplog.text


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"shapes": [shape("widow", [[0, 0], [1, 1]], "rectangle")]}, "'widow' is not one of"),
        ({"shapes": [{"label": "door"}]}, "no 'points'"),
        ({"shapes": [shape("door", [[0, 0], [1, None], [2, 0]])]}, "pairs of numbers"),
        ({"imageWidth": 40}, "is 40x10, but its photo"),
        ({"photo": "other.png"}, "no photo for"),
    ],
)
def test_a_bad_annotation_is_named_on_opening(tmp_path, fault, message):
    annotate(tmp_path, **fault)
    with pytest.raises(FacadeError, match=message) as error:
        open_dataset("cfp", tmp_path)
    assert "a.json" in str(error.value)


def test_the_split_is_80_10_10_and_never_changes(tmp_path):
    for number in range(20):
        annotate(tmp_path, stem=f"p{number}")
    dataset = open_dataset("cfp", tmp_path)
    train, _, test = split_dataset(dataset)
    val = split_dataset(dataset, split="val").test
    assert (len(train), val.stems, test.stems) == (16, ("p17", "p2"), ("p1", "p11"))
