"""The Python interface: with a stand-in parser, and from end to end with the shipped weights."""

import csv
import json
import subprocess
import sys
from collections import Counter

import cv2
import numpy as np
import pytest
from PIL import Image

import facade_jax
from benchmarks.quality import model_checks
from facade_jax import FacadeError
from facade_jax.data.synthesis import CLASSES, render_facade
from facade_jax.facade import analysis
from facade_jax.inference import network, parser
from tests.cli.test_commands import files, run
from tests.facade.streets import TREE, building, ratio, under_the_sky
from tests.imaging.test_metadata import SYDNEY, save


@pytest.fixture
def photo():
    photo = under_the_sky(building())
    photo[300:360, 150:215] = TREE
    return photo


@pytest.fixture
def pipeline(colour_parser):
    return facade_jax.load()


def counting(monkeypatch, counts, owner, name):
    original = getattr(owner, name)

    def counted(*arguments, **options):
        counts[name] += 1
        return original(*arguments, **options)

    monkeypatch.setattr(owner, name, counted)


def test_a_path_an_array_and_an_image_measure_alike(pipeline, tmp_path):
    photo = under_the_sky(building())
    save(tmp_path / "a.png", gps=SYDNEY, photo=Image.fromarray(photo))
    sources = photo, Image.fromarray(photo), tmp_path / "a.png", pipeline(photo)
    scenes = [pipeline.measure(source, height=17.5) for source in sources]
    assert all(scene.layout.facades == scenes[0].layout.facades for scene in scenes)
    (facade,) = scenes[2].facades
    assert facade.window_wall_ratio == pytest.approx(ratio(), abs=0.003)
    assert (facade.storeys, len(facade.elements), facade.row["latitude"]) == (5, 22, -33.86)
    assert facade.view.shape == (facade.layout.height, facade.layout.width, 3)
    assert (
        scenes[2].rows() == facade_jax.survey(tmp_path / "a.png", tmp_path / "s", height=17.5).rows
    )


def test_a_photo_is_decoded_parsed_and_rectified_once(pipeline, photo, tmp_path, monkeypatch):
    Image.fromarray(photo).save(path := tmp_path / "a.png")
    counts = Counter()
    for owner, name in [(Image, "open"), (analysis, "find_views"), (pipeline.parser, "predict")]:
        counting(monkeypatch, counts, owner, name)
    scene = pipeline.measure(pipeline(path), height=17.5)
    clear, model = pipeline.inpaint(scene), pipeline.reconstruct(scene)
    assert counts == {"open": 1, "find_views": 1, "predict": 1}
    assert (clear[300:360, 150:215] != TREE).any(axis=2).all() and model.massing.height == 17500
    counts.clear()
    facade_jax.reconstruct(path, tmp_path / "models", pipeline, height=17.5)
    assert counts == {"open": 2, "find_views": 1, "predict": 1}  # The other is the GLB's texture.
    assert model.save(tmp_path / "a.glb").read_bytes() == (tmp_path / "models/a.glb").read_bytes()


def test_results_draw_tabulate_and_save_themselves(pipeline, photo, tmp_path):
    scene = pipeline.measure(photo, height=17.5)
    model = pipeline.reconstruct(scene, depth=8)
    for result in (scene.parse, scene, scene.facades[0], model):
        assert len(repr(result)) < 80 and result._repr_jpeg_().startswith(b"\xff\xd8")
    assert scene.overlay().shape == photo.shape and (scene.overlay() != scene.parse.overlay()).any()
    assert model.rows()[0] == pytest.approx(
        {"kind": "door", "left": 3.8, "bottom": 0, "right": 5.2, "top": 2.5}, abs=0.1
    )

    assert facade_jax.read_layout(scene.save(tmp_path)) == scene.layout
    endings = ["csv", "json", "layout.json", "occlusion.png", "overlay.jpg", "png"]
    assert files(tmp_path) == ["classes.json", *(f"photo.{ending}" for ending in endings)]
    assert json.loads((tmp_path / "photo.json").read_text())["elements"] == scene.parse.rows()
    with pytest.raises(FacadeError, match="exists; give another name"):
        scene.save(tmp_path)
    scene.save(tmp_path, replace=True)
    Image.fromarray(photo).save(tmp_path / "mine.png")
    with pytest.raises(FacadeError, match="is the photo itself"):
        pipeline(tmp_path / "mine.png").save(tmp_path, replace=True)
    assert json.loads(model.save(tmp_path / "b.json").read_text())["type"] == "CityJSON"
    with pytest.raises(FacadeError, match=r"photo\.png: exists"):
        model.save(tmp_path / "photo.png")
    assert pipeline.measure(scene, corners=(40, 220, 340, 220, 340, 570, 40, 570)).height == 17.5


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda pipeline, _: pipeline(None), "a path, a PIL image or an array"),
        (lambda pipeline, photo: pipeline.measure(photo / 255), "must be uint8"),
        (lambda pipeline, photo: pipeline.measure(photo, height="tall"), "1 to 1000 metres"),
        (lambda pipeline, photo: pipeline.measure(photo, corners=[1, "x"]), "8 numbers"),
        (lambda pipeline, photo: pipeline.inpaint(photo, np.ones((2, 2))), "the mask's shape"),
        (lambda pipeline, photo: pipeline.reconstruct(photo), "needs a scale"),
        (lambda pipeline, photo: pipeline.reconstruct(photo, height=9, facade=2), "only 1"),
        (
            lambda pipeline, photo: pipeline.reconstruct(photo, height=9).save("a.stl"),
            "one of .glb",
        ),
        (lambda pipeline, _: pipeline("no such.jpg"), "No such file"),
        (lambda pipeline, photo: pipeline.inpaint(photo, photo[..., 0] / 999), "holds fractions"),
        (lambda pipeline, photo: pipeline.reconstruct(photo, 9, facade="1"), "count from 1"),
        (lambda pipeline, photo: pipeline(photo).save("a.png"), "give a folder"),
        (lambda _, photo: facade_jax.predict(photo, "out"), "call the pipeline"),
        (lambda *_: facade_jax.Passes(scales=2), "must be a list"),
        (lambda *_: facade_jax.load(flip=True), r"passes=Passes\(flip"),
    ],
)
def test_bad_input_is_named(pipeline, photo, step, message):
    with pytest.raises(FacadeError, match=message):
        step(pipeline, photo)


def test_a_model_without_a_wall_measures_nothing(pipeline, photo):
    pipeline.parser.classes = ("sky", "background", "window", "balcony", "door")
    with pytest.raises(FacadeError, match="a wall class is needed"):
        pipeline.measure(photo)


def test_jobs_load_a_model_once_and_print_nothing(
    photo, tmp_path, colour_parser, monkeypatch, capfd
):
    Image.fromarray(photo).save(path := tmp_path / "a.png")
    counting(monkeypatch, counts := Counter(), parser, "load_parser")
    facade_jax.survey(path, tmp_path / "s"), facade_jax.predict(path, tmp_path / "p")
    assert counts["load_parser"] == 1 and capfd.readouterr() == ("", "")
    facade_jax.predict(path, tmp_path / "p", refine="none")
    assert counts["load_parser"] == 2


HOST = """
import os, sys, warnings
del os.environ["JAX_COMPILATION_CACHE_DIR"]
os.environ["XDG_CACHE_HOME"] = sys.argv[2]
import jax, numpy, facade_jax.train
assert {"load", "train", "__version__"} <= set(dir(facade_jax)) and callable(facade_jax.train)
before = dict(jax.config.values)
facade_jax.load(sys.argv[1])(numpy.zeros((9, 9, 3), "uint8"))
assert dict(jax.config.values) == before and facade_jax.heap._libc is None
assert not any("EXIF" in str(rule) for rule in warnings.filters)
"""


@pytest.mark.slow(on="3.14")
def test_loading_leaves_the_process_as_it_was(model_folder, tmp_path):
    subprocess.run([sys.executable, "-c", HOST, model_folder, tmp_path], check=True)
    assert list(tmp_path.glob("facade-jax/programs/*-cache"))


@pytest.fixture(scope="module")
def shipped():
    try:
        return facade_jax.load()
    except FacadeError as error:
        pytest.skip(str(error))


@pytest.mark.slow(on="3.15")
def test_the_shipped_weights_survey_and_model_a_facade(shipped, tmp_path, monkeypatch):
    photo, labels, _ = render_facade(1039, (704, 768))
    Image.fromarray(photo).save(path := tmp_path / "a.jpg", quality=95)
    monkeypatch.setattr(parser, "load_parser", lambda _: shipped.parser)
    monkeypatch.setattr("facade_jax.jobs.loading._last", {})
    run("survey", path, "--out", tmp_path / "s", "--height", 18)
    with (tmp_path / "s/facades.csv").open(encoding="utf-8-sig") as file:
        row = next(csv.DictReader(file))
    is_window = labels == CLASSES.index("window")
    is_gross = np.isin(labels, [CLASSES.index(x) for x in ("wall", "door", "balcony", "shop")])
    windows = cv2.connectedComponents(is_window.view(np.uint8))[0] - 1
    true_ratio = is_window.sum() / (is_window | is_gross).sum()
    assert float(row["window_wall_ratio"]) == pytest.approx(true_ratio, abs=0.03)
    assert int(row["windows"]) == pytest.approx(windows, rel=0.15)

    counting(monkeypatch, counts := Counter(), network.Network, "__init__")
    run("reconstruct", path, "--height", 18, "--out", tmp_path / "m")
    assert counts["__init__"] == 1  # The generator. The completion is the parser's own.
    parts = model_checks.parts_of(tmp_path / "m/a.glb")
    assert len(parts["window"].faces) // 2 == pytest.approx(windows, rel=0.15)
    assert np.ptp(parts["wall"].bounds[:, 0]) == pytest.approx(float(row["width_m"]), abs=0.02)


@pytest.mark.slow(on="3.15")
def test_the_shipped_completion_finds_windows_behind_a_solid_occluder(shipped):
    photo, labels, hidden = render_facade(1039, (704, 768))
    without = facade_jax.load(iterations=0)
    is_hidden, truth = hidden == 1, labels == CLASSES.index("window")

    def hidden_iou(pipeline):
        found = pipeline(photo).labels == pipeline.classes.index("window")
        return (found & truth)[is_hidden].sum() / (found | truth)[is_hidden].sum()

    assert hidden_iou(shipped) > max(0.6, hidden_iou(without) + 0.05)
