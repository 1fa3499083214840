"""What `survey`, `reconstruct` and training make of a user's corrections."""

import datetime
import json
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest
from PIL import Image

import facade_jax
from facade_jax.data.datasets import open_dataset
from facade_jax.facade.corrections import Correction, subject_of
from facade_jax.imaging.masks.files import read_mask, write_mask
from facade_jax.imaging.results import read_record
from facade_jax.vocabulary import IGNORE
from tests.city.streets import panorama
from tests.cli.test_commands import fails
from tests.facade.streets import CLASSES, building, grainy, seen, under_the_sky

LABELME, MASK = Path("s/labelme/a.json"), Path("s/photos/a.png")
WINDOW = (176, 104, 204, 144)
"""Around the lower right one, in the photo."""


@pytest.fixture(autouse=True)
def found(tmp_path, monkeypatch, colour_parser):
    monkeypatch.chdir(tmp_path)
    Path("p").mkdir()
    for name, columns in (("a", 3), ("b", 2)):
        Image.fromarray(under_the_sky(building(2, columns), size=(260, 260))).save(f"p/{name}.png")
    return survey()


def survey(photos="p", out="s", **options):
    result = facade_jax.survey(photos, out, **options)
    assert not result.failed
    return result.rows


def correct(name="a", **fields):
    """Saves a file as the report does. The boxes are in the view."""
    (entry,) = (x for x in read_record(Path("s")).values() if x.name == name)
    layout = facade_jax.read_layout(f"s/photos/{name}.layout.json")
    size = (layout.width, layout.height) if layout.projection == "perspective" else (1, 1)
    subject = subject_of(entry.key, layout.facades[0], size)
    own = Correction(name, datetime.datetime.now(datetime.UTC), subject, **fields)
    path = Path(f"s/corrections {name}.json")
    path.write_bytes(msgspec.json.encode({"format_version": 1, "corrections": [own]}))
    return path


def facade(name="a"):
    return facade_jax.read_layout(f"s/photos/{name}.layout.json").facades[0]


def around(element):
    return tuple(np.add(element.box, (-2, -2, 2, 2)).round().astype(int).tolist())


def modelled(name="a"):
    """The windows, and the height in metres."""
    facade_jax.reconstruct("s", "m", height=10)
    city = json.loads(Path(f"m/{name}.city.json").read_text())
    return Path(f"m/{name}.city.json").read_text().count('"Window"'), np.ptp(
        city["vertices"], axis=0
    )[2] / 1000


def edit_labelme(change, path=LABELME):
    document = json.loads(path.read_text())
    document["shapes"] = change(document["shapes"])
    path.write_text(json.dumps(document))


def without_a_window(shapes):
    shapes.remove(
        max((x for x in shapes if x["label"] == "window"), key=lambda x: np.sum(x["points"]))
    )
    return shapes


def paint_over_a_window():
    labels = read_mask(MASK, CLASSES)
    labels[WINDOW[1] : WINDOW[3], WINDOW[0] : WINDOW[2]] = CLASSES.index("wall")
    write_mask(MASK, labels, CLASSES)


@pytest.mark.parametrize(
    ("path", "edit"),
    [(LABELME, lambda: edit_labelme(without_a_window)), (MASK, paint_over_a_window)],
)
def test_corrected_labels_hold_until_they_are_deleted(path, edit, found, colour_parser):
    edit()
    edited, (row, other) = path.read_bytes(), survey()
    calls = colour_parser.calls
    assert (row["windows"], row["corrected"], other) == (5, "labels", found[1])
    assert row["window_wall_ratio"] == pytest.approx(
        found[0]["window_wall_ratio"] * 5 / 6, abs=0.003
    )
    assert survey()[0] == row and colour_parser.calls == calls and modelled() == (5, 10)
    assert open_dataset("folder", Path("s/checked/labelme")).stems == ("a",)
    assert Path("s/checked/labelme/a.json").read_text().count('"window"') == 5
    colour_parser.refine = "none"
    assert survey()[0]["windows"] == 5 and path.read_bytes() == edited
    path.unlink()
    assert survey()[0]["windows"] == 6 and not list(Path("s").rglob("*.edited*"))


def test_only_what_was_changed_moves_the_figures_of_an_oblique_wall(colour_parser):
    picture = grainy(seen(building(2, 3), 45, 0, 35)[0])
    Image.fromarray(picture).save("aslant.png")
    predict, path = colour_parser.predict, Path("t/labelme/aslant.json")

    def blind_until_frontal(photo):
        planes = predict(photo)
        if photo.shape == picture.shape:
            planes[..., 1], planes[..., 2] = planes[..., 1] + planes[..., 2], 0
        return planes

    def after(change):
        edit_labelme(change, path)
        (row,) = survey("aslant.png", "t")
        return row, facade_jax.read_layout("t/photos/aslant.layout.json").facades[0]

    colour_parser.predict = blind_until_frontal
    (first,), layout = survey("aslant.png", "t"), Path("t/photos/aslant.layout.json").read_bytes()
    row, was = after(lambda x: [s | {"points": np.round(s["points"]).tolist()} for s in x[::-1]])
    assert row == first and Path("t/photos/aslant.layout.json").read_bytes() == layout

    row, now = after(without_a_window)
    (gone,) = (x.box for x in was.elements if x not in now.elements)
    assert (row["windows"], now.wall, now.areas.gross) == (5, was.wall, was.areas.gross)
    lost = was.areas.windows - now.areas.windows
    assert lost == pytest.approx(gone.width * gone.height, rel=0.05)

    (own,) = (x.photo_polygon for x in was.elements if x.box == gone)
    row, _ = after(lambda shapes: [*shapes, {"label": "Windows", "points": own}])
    assert (row["windows"], row["floors"], row["columns"]) == (6, 2, 3)
    assert row["window_wall_ratio"] == pytest.approx(first["window_wall_ratio"], abs=0.002)


def test_a_labelme_file_that_is_only_saved_keeps_what_was_painted_on_the_mask():
    earlier = LABELME.read_text()
    paint_over_a_window()
    row = survey()[0]
    for text in (LABELME.read_text(), earlier):
        LABELME.write_text(text + "\n")
        assert survey()[0] == row and row["windows"] == 5


def test_a_wall_may_be_cut_down_or_drawn_where_none_was_found(found):
    sky = {"label": "sky", "shape_type": "rectangle", "points": [[45, 200], [215, 240]]}
    edit_labelme(lambda shapes: [*shapes, sky])
    drawn = json.loads(Path("s/labelme/b.json").read_text())["shapes"]
    Image.fromarray(
        np.full_like(Image.open("p/b.png"), Image.open("p/b.png").getpixel((0, 0)))
    ).save("c.png")
    cut, _, blank = survey(["p", "c.png"])
    assert cut["window_wall_ratio"] > found[0]["window_wall_ratio"] + 0.01
    edit_labelme(lambda _: drawn, Path("s/labelme/c.json"))
    assert (blank["flags"], survey("c.png")[2]["windows"]) == ("no_facade", 4)


def test_a_drawn_tree_hides_the_wall_and_a_misspelt_label_is_named(found):
    tree = {"label": "Trees", "shape_type": "rectangle", "points": [[40, 20], [130, 230]]}
    edit_labelme(lambda shapes: [*shapes, tree])
    row = survey()[0]
    assert row["windows"] == 6 and row["hidden_share"] == pytest.approx(0.5, abs=0.02)
    edit_labelme(lambda shapes: [*shapes, tree | {"label": "widnow"}])
    assert "'widnow' is not one of" in facade_jax.survey("p", "s").failed[Path("p/a.png")]


def test_corrections_reach_the_models_and_the_training_labels():
    assert modelled() == (6, 10)
    wall = tuple(map(int, facade().wall._replace(bottom=facade().wall.bottom - 10)))
    added = (140, wall[1] + 150, 164, wall[1] + 180)
    removed = tuple(map(around, facade().elements[1:3]))
    saved = correct(removed=removed, added=(added,), wall=wall, height=14)
    correct("b", review="rejected")
    contents, (row, rejected) = saved.read_bytes(), survey()
    assert (row["windows"], row["corrected"], row["height_m"]) == (5, "windows wall height", 14)
    assert (rejected["review"], rejected["window_wall_ratio"]) == ("rejected", None)
    assert modelled() == (5, 14) and not Path("m/b.glb").exists()

    dataset = open_dataset("folder", Path("s/checked/labelme"))
    labels, (window, plain) = dataset.labels("a"), map(dataset.classes.index, ("window", "wall"))
    assert dataset.stems == ("a",) and saved.read_bytes() == contents
    assert labels[[124, 185, 54, 225], 190].tolist() == [plain, window, window, IGNORE]
    saved.unlink()
    assert survey()[0]["windows"] == 6 and not Path("s/checked/labelme/a.json").exists()


def test_a_height_from_the_report_is_enough_for_a_model():
    correct(height=14), survey()
    done, failed = facade_jax.reconstruct("s", "m")
    assert [x.name for x in done] == ["a.layout.json"] and "lacks its height" in str(failed)


def test_a_wall_may_lose_all_its_windows():
    correct(removed=((0, 0, 999, 999),))
    row = survey()[0]
    assert (row["window_wall_ratio"], row["floors"], row["storeys"]) == (0, 0, 2)  # By its door.
    assert modelled() == (0, 10)


def test_corrections_follow_their_photo_and_carry_over_to_a_new_parse(caplog):
    saved = correct(removed=(around(facade().elements[2]),), review="accepted")
    Path("t").mkdir(), shutil.copy(saved, "t")
    assert survey(out="t")[0] == survey()[0]
    Path("p/a.png").rename("p/c.png"), shutil.copy("p/c.png", "p/twin.png")
    assert [x["windows"] for x in survey()] == [4, 5, 6]

    Image.fromarray(grainy(np.array(Image.open("p/c.png").resize((390, 390))))).save("p/c.png")
    row = survey()[1]
    assert (row["windows"], row["review"], row["corrected"]) == (5, "recheck", "windows")
    (now,) = facade_jax.read_layout("s/checked/layouts/c.layout.json").facades
    assert [(x.floor, x.column) for x in now.elements[:3]] == [(0, 0), (0, 1), (1, 0)]
    Path("p/c.png").unlink()
    assert [x["windows"] for x in survey()] == [4, 6] and "fit no facade here" in caplog.text


def test_a_panorama_is_corrected_as_a_photo_is(colour_parser):
    colour_parser.refine = "none"
    Image.fromarray(panorama(0)).save("round.png")
    before, first = survey("round.png")[2], facade("round").elements[0]
    correct("round", removed=(around(first),), added=(around(first),))
    survey("round.png")
    now = facade_jax.read_layout("s/checked/layouts/round.layout.json").facades[0]
    (added,) = (x for x in now.elements if x.visibility == "added")
    assert np.min(added.photo_polygon, 0) == pytest.approx(np.min(first.photo_polygon, 0), abs=3)

    Path("s/corrections round.json").unlink()
    own = first.photo_polygon
    edit_labelme(lambda x: [s for s in x if s["points"] != own], Path("s/labelme/round.json"))
    row, ratio = survey("round.png")[2], before["window_wall_ratio"]
    assert (row["corrected"], row["windows"]) == ("labels", before["windows"] - 1)
    assert ratio - 0.04 < row["window_wall_ratio"] < ratio


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"storeys":3', '"storeys":0', "Expected `int` >= 1"),
        ('"storeys":3', '"storys":3', "unknown field `storys`"),
        ('"storeys":3', '"added":[[9,9,1,1]]', "must have an area"),
        ('"format_version":1', '"format_version":2', "needs a newer facade-jax"),
        ("}]}", "", "not valid JSON"),
    ],
)
def test_a_damaged_file_is_refused_before_any_work(old, new, message):
    path = correct(storeys=3)
    path.write_text(path.read_text().replace(old, new))
    assert message in fails("survey", "p", "--out", "s", "--model", "nowhere")
