import json

import numpy as np
import pytest
from PIL import Image

import facade_jax
from benchmarks.quality import model_checks
from facade_jax.export.mesh import obj_companions
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.masks.files import read_hidden
from facade_jax.weights.saved_model import INPAINTER_FOLDER
from tests.cli.test_commands import fails, files, run
from tests.facade.streets import COLOURS, TREE, building, under_the_sky
from tests.imaging.test_metadata import SYDNEY, read_metadata, save
from tests.tiny import saved_model


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    photo = under_the_sky(building())
    photo[300:360, 150:215] = TREE
    save(tmp_path / "photos/a é.png", gps=SYDNEY, photo=Image.fromarray(photo))
    return tmp_path / "photos"


def test_the_shipped_generator_is_small():
    assert sum(file.stat().st_size for file in INPAINTER_FOLDER.iterdir()) < 8e6


def test_inpaint_removes_the_tree_and_nothing_else(photos, tmp_path, colour_parser):
    out = tmp_path / "out"
    for _ in range(2):
        run("inpaint", photos, "--out", out)
    assert files(out) == ["a é.painted.png", "a é.png"] and colour_parser.calls == 1
    before, after = read_photo(photos / "a é.png"), read_photo(out / "a é.png")
    hole = read_hidden(out / "a é.painted.png")
    assert hole[300:360, 150:215].all() and (before == after)[~hole].all()
    assert abs(after[hole].astype(int) - TREE).sum(axis=1).min() > 100
    assert read_metadata(out / "a é.png") == read_metadata(photos / "a é.png")

    assert "not an earlier result" in fails("predict", photos, "--out", out)
    run("predict", out, "--out", tmp_path / "masks")
    assert "not an earlier result" in fails("inpaint", photos, "--out", tmp_path / "masks")


def test_inpaint_takes_a_mask_as_people_draw_it(photos, tmp_path, colour_parser, capsys):
    stroke = np.zeros((600, 800, 4), np.uint8)
    stroke[400:440, 100:130, 3] = 70
    Image.fromarray(stroke).save(photos / "a é_mask.png")
    for name, mask in [("folder", photos), ("file", photos / "a é_mask.png")]:
        facade_jax.inpaint(photos, tmp_path / name, mask=mask)
        assert (read_hidden(tmp_path / name / "a é.painted.png") == (stroke[..., 3] > 0)).all()
    noise = np.random.default_rng(0).integers(256, size=(600, 800, 3), dtype=np.uint8)
    for drawn, fault in [
        (noise, "like a photo"),
        (np.uint8(255) * (stroke[..., 3] == 0), "may be inverted"),
    ]:
        Image.fromarray(drawn).save(photos / "a é_mask.png")
        (message,) = facade_jax.inpaint(photos, tmp_path / "bad", mask=photos).failed.values()
        assert fault in message
    Image.new("L", (80, 60)).save(photos / "a é_mask.png")
    fails("inpaint", photos, "--out", tmp_path / "out", "--mask", photos)
    assert "is 80x60, but its photo is 800x600" in capsys.readouterr().err


def test_a_model_that_knows_no_occluders_needs_a_mask(photos, tmp_path):
    saved_model("fcn").write(model := tmp_path / "model")
    assert "give a mask" in fails("inpaint", photos, "--out", tmp_path / "out", "--model", model)


def extent(folder):
    parts = model_checks.parts_of(folder / "a é.glb")
    return np.ptp(parts["wall"].bounds, axis=0), len(parts["window"].faces) // 2


def test_a_photo_its_mask_and_its_layout_give_one_building(photos, tmp_path, colour_parser):
    Image.fromarray(under_the_sky(building())).save(photos / "a é.png")
    run("survey", photos, "--out", tmp_path / "survey")
    run("predict", photos, "--out", tmp_path / "masks")
    (tmp_path / "heights.csv").write_text("photo;height\na é.png;17,5\n")
    height = ("--height", tmp_path / "heights.csv")
    for number, (given, is_textured) in enumerate(
        [
            ((photos, *height), True),
            ((tmp_path / "masks", "--floor-height", 3.5), False),
            ((tmp_path / "masks/a é.png", "--photos", photos, "--height", "17.5m"), True),
            ((tmp_path / "survey", *height), False),
            ((tmp_path / "survey/photos/a é.layout.json", *height, "--photos", photos), True),
        ]
    ):
        run("reconstruct", *given, "--depth", 8, "--out", out := tmp_path / str(number))
        sizes, windows = extent(out)
        assert sizes == pytest.approx((15, 17.5, 8), rel=0.025) and windows == 20
        own = [f"a é.{x}" for x in ("cga", "city.json", "glb", "obj", "preview.png")]
        companions = [x.name for x in obj_companions(out / "a é.obj")]
        assert files(out) == own + companions[: 1 + is_textured]


def test_each_facade_has_its_files_and_a_survey_inside_is_no_input(photos, tmp_path, colour_parser):
    Image.fromarray(under_the_sky(building(5), building(2))).save(photos / "a é.png")
    run("survey", photos, "--out", photos / "survey")
    for number in (1, 2):
        run("reconstruct", photos, "--height", 9, "--facade", number, "--out", tmp_path / "out")
    assert sum(name.endswith(".texture.jpg") for name in files(tmp_path / "out")) == 2


def test_a_site_gives_the_scale_and_must_agree_with_a_height(photos, tmp_path, colour_parser):
    site = {"ground": (392000, 5820000, 392009, 5820012), "crs": "EPSG:25833"}
    facade_jax.reconstruct(photos, tmp_path / "out", **site)
    city = json.loads((tmp_path / "out/a é.city.json").read_text())
    assert city["CityObjects"]["a é"]["attributes"]["eavesHeight"] == pytest.approx(17.5, rel=0.03)
    (fault,) = facade_jax.reconstruct(photos, tmp_path / "out", height=60, **site).failed.values()
    assert "15.0 m apart" in fault


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("", "needs a scale"),
        ("--height 0", "1 to 1000 metres"),
        ("--height 9 --crs 25833", "go together"),
        ("--ground 13.4,52.5,13.5,52.5 --crs 4326", "projected CRS in metres"),
        ("--ground 1491000,6894000,1491020,6894000 --crs 3857", "not true to scale"),
        ("--ground 5820000,392000,5820012,392009 --crs 25833", "easting first"),
        ("--ground 1,2,3,4 --crs nonsense", "not a known CRS"),
    ],
)
def test_bad_measures_are_refused_at_once(photos, tmp_path, given, message):
    assert message in fails("reconstruct", photos, "--out", tmp_path / "out", *given.split())
    assert not (tmp_path / "out").exists()


def test_no_facade_is_named_and_no_model_of_the_users_is_lost(photos, tmp_path, colour_parser):
    Image.new("RGB", (50, 50), tuple(COLOURS[0])).save(photos / "sky.png")
    done, failed = facade_jax.reconstruct(photos, tmp_path / "out", height=18)
    assert len(done) == 1 and "shows no facade" in failed[photos / "sky.png"]
    assert not facade_jax.reconstruct(photos / "a é.png", tmp_path / "out", height=19).failed
    (tmp_path / "out/a é.obj").write_text("# Blender")
    facade_jax.reconstruct(photos, tmp_path / "out", height=18)
    assert (tmp_path / "out/a é.edited1.obj").read_text() == "# Blender"
