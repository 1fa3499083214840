from pathlib import Path

import pytest

from facade_jax import FacadeError
from facade_jax.export.tables import write_csv
from facade_jax.jobs.runner.photo_table import read_photo_table

TITLES = {Path(name): name for name in ("a.jpg", "north/b.jpg", "south/b.jpg")}


def read(tmp_path, text):
    (tmp_path / "heights.csv").write_bytes(text.encode(errors="surrogateescape"))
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
        "Survey, north side\nBy tape, 2026\nA, B\nphoto;height\na.jpg;12,5\nnorth/b.jpg;9\n",
        "photo;height;note\r\na.jpg;12,5;Eckgeb\udce4ude\r\nnorth/b.jpg;9\r\n",
        "photo,height_px,height\na.jpg,500,12.5\nnorth/b.jpg,500,9\n",
        "photo,height,floors,note\na.jpg,12.5,4\nnorth/b.jpg,9,3,corner\n",
        "photo,height,Baujahr\na.jpg,12.5,1900\nnorth/b.jpg,9,1975\n",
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
        ("photo;height\nother;9,5\na.jpg;1.200\n", "thousands"),
        ("photo,height (ft)\na.jpg,9\n", "expected a header"),
        ("photo,height (px)\na.jpg,500\n", "expected a header"),
        ("filename,width,height,Height (m)\na.jpg,316,500,17.5\n", r"'height' and 'Height \(m\)'"),
        ("photo,height,note\na.jpg,17,5\n", "line 2: .* 17,5 in two"),
        ("photo,height,note,by\na.jpg,17,5,corner\n", "17,5 in two"),
        ("photo,height,floors,note\na.jpg,17,5,6\n", "17,5 in two"),
        ("photo,width,height,note\na.jpg,12,5,17.5\n", "12,5 in two"),
        ("photo,height\na.jpg,9\n".encode("utf-16-le").decode(), "not UTF-8"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, text, message):
    with pytest.raises(FacadeError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("numbers", ["392000,5,5820000,392009,5820012", "1.5,2.5,3.5,5,820.5"])
def test_a_cut_coordinate_is_named(tmp_path, numbers):
    (tmp_path / "a.csv").write_text(f"photo,x1,y1,x2,y2,note\na.jpg,{numbers}\n")
    with pytest.raises(FacadeError, match="in two"):
        read_photo_table(tmp_path / "a.csv", ["x1", "y1", "x2", "y2"], TITLES)


def test_a_name_in_a_code_page_is_not_passed_over(tmp_path):
    (tmp_path / "a.csv").write_text("photo;height\na;9\nä;12\n", "cp1252")
    with pytest.raises(FacadeError, match="line 3: not UTF-8"):
        read_photo_table(tmp_path / "a.csv", ["height"], TITLES | {Path("ä.jpg"): "ä.jpg"})


def test_our_own_table_is_read(tmp_path):
    titles = {Path(name): name for name in ("é.jpg", "=a.jpg", "a;=2+2.jpg", "a\t@b.jpg")}
    rows = [{"photo": name, "height_m": 9, "width_m": 12} for name in titles.values()]
    write_csv(tmp_path / "a.csv", rows, list(rows[0]))
    assert read_photo_table(tmp_path / "a.csv", ["height"], titles) == dict.fromkeys(titles, (9,))


@pytest.mark.parametrize("text", ["5,820,012.5", "5.820.012,5", "5\xa0820\xa0012,5", "5'820'012.5"])
def test_thousands_that_cannot_be_decimals(tmp_path, text):
    assert read(tmp_path, f"photo;height\na;\N{MINUS SIGN}{text}\n") == {"a.jpg": -5820012.5}
