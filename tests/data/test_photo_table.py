from pathlib import Path

import pytest

from facade_jax import FacadeError
from facade_jax.data.photo_table import read_photo_table

TITLES = {Path(name): name for name in ("a.jpg", "north/b.jpg", "south/b.jpg")}


def read(tmp_path, text):
    (tmp_path / "heights.csv").write_bytes(text.encode())
    table = read_photo_table(tmp_path / "heights.csv", ["height"], TITLES)
    return {str(photo): height for photo, (height,) in table.items()}


@pytest.mark.parametrize(
    "text",
    [
        "photo,height\na.jpg,12.5\nnorth/b.jpg,9\n",
        "a,12.5\nnorth/b,9\nother,3\neast/a.jpg,4\n",
        "\ufeffRow\r\n\r\nNote;Height (m);File\r\nx;12,5;A.JPG\r\n;9 m;C:\\x\\north\\b.jpg\r\n",
        'photo,height_m,\na.jpg,"12,5",\nnorth/b.jpg, 9\nsouth/b.jpg,\n',
        "photo\theight\na.jpg\t12,5\nnorth/b.jpg\t9\n",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == {"a.jpg": 12.5, "north/b.jpg": 9}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("photo,height\nb.jpg,9\n", "line 2: several photos"),
        ("photo,height\na.jpg,40 ft\n", "'40 ft' is not a number"),
        ("photo,height\na.jpg,12,5\n", "more cells"),
        ("photo,height\na.jpg,9\na,10\n", "already has"),
        ("photo,height\nc.jpg,9\n", "none of the photos"),
        ("photo;height\na.jpg;1,200\n", "thousands"),
        ("photo,height (ft)\na.jpg,9\n", "expected a header"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, text, message):
    with pytest.raises(FacadeError, match=message):
        read(tmp_path, text)
