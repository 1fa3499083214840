"""What an output folder keeps, whatever is run into it and whatever the user does to it."""

import csv
import itertools
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

import facade_jax
from facade_jax.data.datasets import open_dataset
from facade_jax.imaging.masks.files import write_mask
from facade_jax.imaging.results import RECORD, read_record
from facade_jax.jobs.runner import record
from tests.cli.test_commands import fails, files, run
from tests.facade.streets import CLASSES, TREE, building, under_the_sky

pytestmark = pytest.mark.usefixtures("colour_parser")
CORNERS = (40, 20, 160, 20, 160, 230, 40, 230)
OLD = Path(__file__).parents[1] / "fixtures/results_0.3.0"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shoot(path, columns, **options):
    """Each photo is known by its number of columns."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    photo = under_the_sky(building(2, columns), size=(260, 80 + 60 * columns))
    shade = np.linspace(0.88, 1, photo.shape[1])[:, None] * np.linspace(0.9, 1, 260)[:, None, None]
    Image.fromarray(np.uint8(photo * shade)).save(path, **options)


def table(column="columns", out="s"):
    with Path(out, "facades.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len({row["photo"] for row in rows}) == len(rows)
    return {row["photo"]: float(row[column]) if row.get(column) else None for row in rows}


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in files(Path(folder))}


def edit(path):
    if path.endswith(".png"):
        write_mask(Path(path), np.eye(9), CLASSES)
    else:
        Path(path).write_text(Path(path).read_text().replace("door", "shop") + "\n")
    return Path(path).read_bytes()


def test_two_days_of_photos_share_a_survey():
    shoot("mon/IMG_0001.png", 3), shoot("mon/b.png", 5), shoot("tue/IMG_0001.png", 4)
    facade_jax.survey("mon", "s", height=10)
    monday = contents("s/photos")
    Path("mon").rename("archived")
    facade_jax.survey("tue", "s", height=20)
    assert table() == {"mon/IMG_0001.png": 3, "b.png": 5, "tue/IMG_0001.png": 4}
    assert list(table("height_m").values()) == [10, 10, 20]
    assert monday.items() < contents("s/photos").items()

    # The names are no guide to which mask, line or layout is whose.
    Path("h.csv").write_text("photo,height\nmon/IMG_0001.png,11\ntue/IMG_0001.png,22\nb,33\n")
    done, _ = facade_jax.reconstruct("s", "m", height="h.csv", photos=["archived", "tue"])
    cities = [json.loads(x.with_suffix(".city.json").read_text()) for x in done.values()]
    houses = [next(iter(city["CityObjects"].values())) for city in cities]
    assert [round(x["attributes"]["eavesHeight"]) for x in houses] == [11, 22, 33]
    (mask,) = facade_jax.refine("tue", "s/photos", "r").done.values()
    assert Image.open(mask).width == 320


def test_one_photo_is_redone_with_its_corners_and_keeps_them(colour_parser):
    shoot("p/a.png", 3), shoot("p/north/a.png", 4)
    facade_jax.survey("p", "s", height=10)
    other = Path("s/photos/a.layout.json").read_bytes()
    facade_jax.survey("p/north/a.png", "s", corners=CORNERS)
    assert table() == {"a.png": 3, "north/a.png": 2} and table("height_m")["north/a.png"] == 10
    assert Path("s/photos/a.layout.json").read_bytes() == other
    facade_jax.survey("p", "s")
    assert table()["north/a.png"] == 2 and colour_parser.calls == 3
    shoot("p/north/a.png", 5)
    facade_jax.survey("p", "s")
    assert table()["north/a.png"] == 5


@pytest.mark.parametrize(
    ("command", "file", "options"),
    [
        (facade_jax.predict, "s/a.png", {}),
        (facade_jax.survey, "s/photos/a.png", {}),
        (facade_jax.survey, "s/photos/a.layout.json", {}),
        (facade_jax.reconstruct, "s/a.cga", {"height": 9}),
    ],
)
def test_an_edit_survives(command, file, options, colour_parser):
    shoot("p/a.png", 3)
    command("p", "s", **options)
    edited, before = edit(file), files(Path("s"))
    command("p", "s", **options)
    Path("p").rename("q")
    command("q", "s", **options)
    assert colour_parser.calls == 1
    colour_parser.refine = "none"
    command("q", "s", **options)
    assert Path(file).read_bytes() == edited and files(Path("s")) == before

    # It would be wrong for another picture, so it gives way.
    shoot("q/a.png", 4)
    command("q", "s", **options)
    assert Path(file).read_bytes() != edited
    assert edited in contents("s").values()


@pytest.mark.parametrize("name", ["a.occlusion.png", "a.overlay.jpg", "a.json"])
def test_a_users_own_file_is_kept(name):
    shoot("p/a.png", 3)
    Path("s").mkdir(), Path("s", name).write_text("mine")
    assert f"{name}: exists, and is not an earlier" in fails("predict", "p", "--out", "s")
    assert contents("s") == {name: b"mine"}


def test_a_second_survey_waits_and_shards_do_not(colour_parser, monkeypatch):
    shoot("mon/a.png", 3), shoot("mon/b.png", 4), shoot("tue/a.png", 5)
    predict, both, waiting = colour_parser.predict, threading.Barrier(3), threading.Event()

    def held(photo):
        if not waiting.is_set():
            both.wait(60)
            assert waiting.wait(60)
        return predict(photo)

    monkeypatch.setattr(colour_parser, "predict", held)
    monkeypatch.setattr("facade_jax.jobs.runner.output.say", lambda _: waiting.set())
    with ThreadPoolExecutor(3) as pool:
        runs = [pool.submit(facade_jax.survey, "mon", "s", shard=(n, 2)) for n in (0, 1)]
        both.wait(60)
        runs.append(pool.submit(facade_jax.survey, "tue", "s"))
    assert not any(x.result().failed for x in runs)
    assert table() == {"b.png": 4, "mon/a.png": 3, "tue/a.png": 5}


def test_inpainted_copies_are_not_surveyed_beside_their_originals(colour_parser):
    photo = under_the_sky(building(2, 3), size=(260, 260))
    photo[100:130, 100:130] = TREE
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Path("p").mkdir(), Image.fromarray(photo).save("p/a.png", icc_profile=profile)
    for _ in range(2):
        run("inpaint", "p", "--out", "p/clear")
    assert colour_parser.calls == 1
    for given in ("p", "p/clear"):
        assert [x["photo"] for x in facade_jax.survey(given, Path(given).name + "_s").rows] == [
            "a.png"
        ]


def test_models_and_table_agree_after_photos_are_deleted_or_renamed():
    shoot("p/a.png", 3), shoot("p/b.png", 4), shoot("p/c.png", 5)
    for _ in range(2):
        facade_jax.survey("p", "s")
        facade_jax.reconstruct("s", "m", height=9)
        if Path("p/a.png").exists():
            edit("s/labelme/a.json"), edit("s/labelme/b.json")
            Path("p/a.png").rename("a.png"), Path("p/b.png").rename("p/d.png")
    assert table() == {"c.png": 5, "d.png": 4}
    assert sorted(x.name for x in Path("m").glob("*.glb")) == ["c.glb", "d.glb"]
    assert files(Path("s/labelme")) == ["c.json", "d.json"]

    Path("a.png").rename("p/a.png")
    facade_jax.survey("p", "s")
    corrected = ["shop" in Path(f"s/labelme/{x}.json").read_text() for x in "acd"]
    assert corrected == [True, False, True] and not Path("s/earlier").exists()


def test_a_correction_stays_with_its_photo():
    shoot("p/a.png", 3), shoot("p/b.png", 4)
    facade_jax.survey("p", "s")
    edit("s/labelme/a.json")
    shoot("other/a.png", 5)
    for old, new in [("p/a.png", "x"), ("p/b.png", "p/a.png"), ("x", "p/b.png"), ("p", "q")]:
        Path(old).rename(new)
    facade_jax.survey(["other", "q"], "s")
    dataset = open_dataset("folder", "s/labelme")
    shop = dataset.classes.index("shop")
    found = {dataset.photo(x).shape[1]: (dataset.labels(x) == shop).any() for x in dataset.stems}
    assert found == {260: True, 320: False, 380: False} and len(dataset) == 3


def test_another_picture_in_a_photos_place_takes_nothing_of_its():
    shoot("card/a.png", 3)
    facade_jax.survey("card", "s", height=9)
    edit("s/labelme/a.json")
    Image.open("card/a.png").point(lambda x: x + 2).save("card/a.png")
    facade_jax.survey("card", "s")
    assert "shop" in Path("s/labelme/a.json").read_text()
    Path("card").rename("mon"), shoot("card/a.png", 4)
    facade_jax.survey("card", "s")
    assert table() == {"a.png": 4} and "shop" not in Path("s/labelme/a.json").read_text()
    facade_jax.survey("mon", "s")
    assert table() == {"card/a.png": 4, "mon/a.png": 3}
    assert "shop" in Path("s/labelme/a_png.json").read_text()


def test_rows_follow_a_folder_that_is_renamed_or_copied():
    shoot("p/a.png", 3), shoot("p/b.png", 4)
    facade_jax.survey("p", "s"), edit("s/labelme/a.json")
    facade_jax.survey("p", "s"), facade_jax.reconstruct("s", "m", height=9)
    Path("p").rename("q"), Path("q/b.png").unlink(), Path("s").rename("t")
    facade_jax.survey("q", "t"), facade_jax.reconstruct("t", "m", height=9)
    assert table(out="t") == {"a.png": 3} and list(Path("m").glob("*.glb")) == [Path("m/a.glb")]
    facade_jax.survey(shutil.copytree("q", "disk"), "t")
    shutil.rmtree("q")
    facade_jax.survey("disk", "t")
    (label,) = Path("t/labelme").iterdir()
    assert table(out="t") == {"a.png": 3} and "shop" in label.read_text()


def test_no_photo_is_dropped_for_its_name_and_no_mask_is_measured(capsys):
    names = ["a.jpg", "a.overlay.jpg", "my_contact_sheet.jpg", "wall.texture.jpg"]
    for name in names:
        shoot(f"p/{name}", 3, quality=95)
    Image.fromarray(building()).save("p/a.png"), Image.fromarray(building()).save("p/labels.png")
    run("survey", "p", "--out", "s")
    assert list(table()) == names and Path("s/photos/a.layout.json").exists()
    assert "labels.png" in capsys.readouterr().err
    (fault,) = facade_jax.reconstruct("p/labels.png", "m", height=9).failed.values()
    assert "is a mask, not a photo; to model it, name its classes" in fault


class Killed(BaseException):
    pass


def test_a_kill_at_any_move_leaves_a_clean_rerun(monkeypatch, caplog):
    shoot("p/a.png", 3)
    facade_jax.survey("p", "start")
    Path("p/a.png").rename("p/b.png")
    facade_jax.survey("p", shutil.copytree("start", "whole"), height=9)
    move = record._move
    for last in itertools.count():
        moves = itertools.count()

        def mortal(*paths, moves=moves, last=last):
            move(*paths)
            if next(moves) == last:
                raise Killed

        shutil.rmtree("s", ignore_errors=True)
        with monkeypatch.context() as patch:
            patch.setattr(record, "_move", mortal)
            try:
                facade_jax.survey("p", shutil.copytree("start", "s"), height=9)
                break
            except Killed:
                pass
        with Path("s", RECORD).open("a") as file:
            file.write('\n{"format_version": 1, "id": "cut sh')
        facade_jax.survey("p", "s", height=9)
        assert contents("s") == contents("whole")
    assert last > 20 and "edited" not in caplog.text


@pytest.mark.parametrize("command", [facade_jax.predict, facade_jax.survey, facade_jax.inpaint])
@pytest.mark.parametrize("out", [".", "photos"])
def test_the_results_may_lie_above_or_among_the_photos(command, out):
    shoot("photos/a.png", 3), shoot("photos/b.jpg", 4, quality=95)
    before = contents("photos")
    for _ in range(2):
        assert [x.name for x in command("photos", out).done] == ["a.png", "b.jpg"]
    assert before.items() <= contents("photos").items()


def test_no_local_path_is_handed_on(tmp_path):
    shoot("mon/a.png", 3), shoot("tue/a.png", 4), Path("tue/cut.jpg").write_bytes(b"\xff\xd8\xff")
    facade_jax.survey([tmp_path / "mon", tmp_path / "tue"], tmp_path / "s")
    for name in ("report.html", "facades.csv", "coco.json"):
        text = Path("s", name).read_text("utf-8")
        assert tmp_path.name not in text and "tue/a.png" in text
    assert "cut.jpg: not an image" in Path("s/report.html").read_text("utf-8")


def test_an_emptied_folder_starts_afresh():
    shoot("mon/a.png", 3), shoot("tue/a.png", 4)
    facade_jax.predict("mon", "s")
    for name in files(Path("s")):
        Path("s", name).unlink()
    assert list(facade_jax.predict("tue", "s").done.values()) == [Path("s/a.png")]


def test_a_record_cannot_reach_outside_its_folder_nor_come_from_the_future():
    shoot("p/a.png", 3)
    facade_jax.predict("p", "s")
    text = Path("s", RECORD).read_text()
    Path("s", RECORD).write_text(text.replace('"name": "a"', '"name": "../p/a"'))
    assert not any(entry.files for entry in read_record(Path("s")).values() if entry.photo)
    Path("s", RECORD).write_text(text.replace('"format_version": 1', '"format_version": 2'))
    assert "needs a newer facade-jax" in fails("predict", "p", "--out", "s")


def test_a_survey_of_0_3_0_keeps_its_rows_heights_and_corrections():
    shutil.copytree(OLD, ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
    shoot("tue/a.png", 5)
    mask = edit("s/photos/a.png")
    edit("s/labelme/a.json")
    before = contents("s")
    facade_jax.survey("tue", "s")
    assert table("height_m") == {"p/a.png": 9, "tue/a.png": None}
    Path("p").rename("q")
    shoot("wed/a.png", 4)
    assert len(facade_jax.survey("wed", "s").rows) == 3
    shutil.rmtree("wed"), shoot("wed/b.png", 4), facade_jax.survey("wed", "s")
    facade_jax.survey("q", "s")
    assert table() == {"b.png": 4, "q/a.png": 2, "tue/a.png": 5}
    assert Path("s/photos/a.png").read_bytes() == mask
    label = json.loads(Path("s/labelme/a.json").read_text())
    assert label["imagePath"] == "../../q/a.png" and "shop" in str(label)
    kept = set(contents("s").values())
    assert all(data in kept for name, data in before.items() if name.startswith("photos"))
    assert not list(Path("s").glob("*.edited*"))


@pytest.mark.parametrize(
    ("command", "out", "options"),
    [
        (facade_jax.predict, "p/masks", {}),
        (facade_jax.inpaint, "p/clear", {}),
        (facade_jax.reconstruct, "p/models", {"height": 12}),
    ],
)
def test_other_folders_of_0_3_0_are_known_and_lose_nothing(command, out, options):
    shutil.copytree(OLD, ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
    before = contents(out)
    for _ in range(2):
        assert list(command("p", out, **options).done) == [Path("p/a.png")]
    after = contents(out)
    assert before.keys() <= after.keys() and set(before.values()) <= set(after.values())


@pytest.mark.parametrize(("given", "stays"), [("p", True), ("tue", False)])
def test_an_edit_in_a_folder_of_0_3_0_stays_only_for_its_own_photo(given, stays):
    shutil.copytree(OLD, ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
    shoot("tue/a.png", 4)
    edited = edit("p/masks/a.png")
    facade_jax.predict(given, "p/masks")
    assert Path("p/masks", "a.png" if stays else "a.edited1.png").read_bytes() == edited


def test_a_survey_of_0_3_0_keeps_the_corners_that_it_was_given():
    shutil.copytree(OLD, ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
    facade_jax.survey("p/a.png", "new", corners=(40, 10, 100, 10, 100, 150, 40, 150))
    shutil.copy("new/photos/a.layout.json", "s/photos")
    Path("s/photos/a.layout.json").touch(), Path("s/photos/a.png").touch()
    facade_jax.survey("p", "s")
    assert table() == {"a.png": 1}
