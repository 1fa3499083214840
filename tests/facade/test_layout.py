import json
from pathlib import Path

import pytest

from facade_jax import FacadeError, read_layout

SAVED = Path(__file__).parents[1] / "fixtures/results_0.3.0/s/photos/a.layout.json"


def test_a_layout_of_release_0_3_is_written_back_with_the_same_values(tmp_path):
    layout = read_layout(SAVED)
    layout.write(tmp_path / "a.json")
    assert layout.facades[0].elements[0].box.width > 0
    assert json.loads((tmp_path / "a.json").read_text()) == json.loads(SAVED.read_text())


def test_version_1_has_no_roof(tmp_path):
    fields = json.loads(SAVED.read_text()) | {"format_version": 1}
    del fields["facades"][0]["roof_height"]
    (tmp_path / "a.json").write_text(json.dumps(fields))
    assert read_layout(tmp_path / "a.json").facades[0].roof_height == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"plane": 0', '"plane": "a"', r"not a layout.*int.*facades\[0\]\.plane"),
        ('"wall":', '"mur":', "not a layout.*wall"),
        ('"format_version": 2', '"format_version": 3', "version 3 needs a newer"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, old, new, message):
    (tmp_path / "a.json").write_text(SAVED.read_text().replace(old, new))
    with pytest.raises(FacadeError, match=message):
        read_layout(tmp_path / "a.json")
