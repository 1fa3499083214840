from pathlib import Path

import pytest

from facade_jax import FacadeError
from facade_jax.inference.parse import PARSE_FILES
from facade_jax.jobs.runner.matching import masks_of_photos, masks_of_stems
from facade_jax.jobs.runner.names import result_names, titles


def test_no_two_photos_share_a_result():
    expected = {
        "a.jpg": "a_jpg_2",
        "A.png": "A_png",
        "a_jpg.jpg": "a_jpg",
        "b.jpg": "b",
        "b.occlusion.png": "b.occlusion_png",
        "classes.jpg": "classes_jpg",
        "street/b.jpg": "street/b",
        "v1.2.jpg": "v1.2",
    }
    names = result_names({Path(name): name for name in expected}, PARSE_FILES, ["classes.json"])
    assert list(names.values()) == list(expected.values())


def test_files_of_one_name_from_two_places():
    photos = {Path(f"/home/me/{x}/a.jpg"): "a.jpg" for x in ("x", "1/y", "2/y")}
    assert list(result_names(photos).values()) == ["a_jpg", "a_jpg_2", "a_jpg_3"]
    assert list(titles(photos).values()) == ["x/a.jpg", "1/y/a.jpg", "2/y/a.jpg"]


def test_a_datasets_masks_may_lie_in_a_subfolder_but_not_in_two():
    assert masks_of_stems(["a", "b", "c"], ["a", "x/a", "x/b"]) == {"a": "a", "b": "x/b"}
    with pytest.raises(FacadeError, match="d has several masks"):
        masks_of_stems(["d"], ["1/d", "2/d"])


def test_a_photo_never_gets_another_photos_mask():
    names = {"s2/a.jpg": "a", "s1/b.jpg": "b", "c.jpg": "c", "x/d.jpg": "x/d", "y/d.jpg": "y/d"}
    names = {Path(photo): f"{name}.jpg" for photo, name in names.items()}
    masks = {x: Path(f"{x}.png") for x in ("s1/a", "s1/b", "c_jpg", "c_png", "sub/c", "d")}
    pairs = masks_of_photos(names, masks)
    assert pairs == {Path("s1/b.jpg"): "s1/b", Path("c.jpg"): "c_jpg"}
