import numpy as np
import pytest

from facade_jax.data.classes import match_classes
from facade_jax.errors import FacadeError
from facade_jax.imaging.classes import palette, read_classes
from facade_jax.vocabulary import IGNORE


def test_colours_follow_names_not_positions():
    assert palette(["wall", "Window"]).tolist() == [[255, 255, 0], [255, 0, 0]]
    np.testing.assert_array_equal(palette(["sill", "car"]), palette(["car", "sky", "sill"])[::-2])


@pytest.mark.parametrize("count", [30, 255])
def test_colours_are_distinct_and_never_black(count):
    colours = set(map(tuple, palette([f"class {i}" for i in range(count)])))
    assert len(colours - {(0, 0, 0)}) == count


def test_classes_match_by_name():
    table = match_classes(["Wall", "tree", "window"], ["window", "wall"])
    assert table[[0, 1, 2, IGNORE]].tolist() == [1, IGNORE, 0, IGNORE]
    with pytest.raises(FacadeError, match=r"no class of \[cat\]"):
        match_classes(["cat"], ["wall"])


def test_a_class_file_may_come_from_windows(tmp_path):
    path = tmp_path / "classes.json"
    path.write_bytes('["mur",\r\n "fenêtre "]\r\n'.encode("utf-8-sig"))
    assert read_classes(path) == ("mur", "fenêtre")


@pytest.mark.parametrize("text", ["[]", '{"wall": 0}', "[1]", '[""]', '["wall", "Wall"]', "wall"])
def test_a_bad_class_file_is_named(tmp_path, text):
    (tmp_path / "classes.json").write_text(text)
    with pytest.raises(FacadeError, match=r"classes\.json: "):
        read_classes(tmp_path / "classes.json")
