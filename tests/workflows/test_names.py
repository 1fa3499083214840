from pathlib import Path

from facade_jax.workflows.matching import match_stems
from facade_jax.workflows.names import result_names


def test_no_two_photos_share_a_result(tmp_path):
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
    names = result_names([tmp_path / name for name in expected], [tmp_path])
    assert list(names.values()) == list(expected.values())


def test_files_of_one_name_from_two_places():
    photos = [Path("x/a.jpg"), Path("y/a.jpg")]
    assert list(result_names(photos, photos).values()) == ["a_jpg", "a_jpg_2"]


def test_masks_match_by_path_and_then_by_an_unambiguous_name():
    pairs = match_stems(["a", "b", "x/c", "y/c", "d"], ["a", "sub/b", "c", "1/d", "2/d"])
    assert pairs == {"a": "a", "b": "sub/b"}
