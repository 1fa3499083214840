import json

import pytest
from PIL import Image

import facade_jax
from facade_jax.cli.main import main
from facade_jax.data.synthesis import render_facade
from facade_jax.jobs import example
from facade_jax.jobs.runner import photos_in
from tests.cli.test_commands import files


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(example, "_SIZE", (44, 48))


def test_the_example_stands_behind_trees():
    assert 0.08 < render_facade(example._SEED, example._SIZE).occlusion.mean() < 0.3


def test_the_photo_ends_up_beside_its_results_on_every_run(tmp_path, model_folder, small):
    out = tmp_path / "results"
    for _ in range(2):
        main(["predict", "--example", "--out", str(out), "--model", str(model_folder)])
    endings = [".jpg", ".json", ".occlusion.png", ".overlay.jpg", ".png"]
    expected = ["classes.json", *(f"example{ending}" for ending in endings)]
    assert files(out) == expected
    assert json.loads((out / "example.json").read_text())["photo"] == "example.jpg"
    with Image.open(out / "example.jpg") as photo, Image.open(out / "example.png") as mask:
        assert photo.size == mask.size == (48, 44)

    # It does not stand in the way of the user's own photos, and can be given by name.
    Image.new("RGB", (4, 4)).save(tmp_path / "mine.jpg")
    assert list(photos_in(tmp_path).within.values()) == ["mine.jpg"]
    assert list(photos_in(out / "example.jpg").within.values()) == ["example.jpg"]


def test_a_users_photo_of_that_name_is_kept(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "example.jpg")
    before = (tmp_path / "example.jpg").read_bytes()
    with pytest.raises(SystemExit, match="not an earlier result"):
        main(["predict", "--example", "--out", str(tmp_path)])
    assert (tmp_path / "example.jpg").read_bytes() == before


@pytest.mark.parametrize("given", [[], ["a.jpg", "--example"]])
def test_either_photos_or_the_example(tmp_path, given):
    with pytest.raises(SystemExit, match=r"either PHOTOS.*--example"):
        main(["predict", *given, "--out", str(tmp_path)])


def test_the_example_street_can_be_surveyed_like_a_user_s_own(tmp_path, colour_parser, monkeypatch):
    monkeypatch.setattr(example, "_WIDTH", 512)
    colour_parser.refine = "none"
    main(["survey", "--example", "--out", str(tmp_path), "--views", "1"])
    calls, given = colour_parser.calls, (example.PANORAMAS, example.FOOTPRINTS, example.POSES)
    photos, footprints, poses = (tmp_path / x for x in given)
    again = facade_jax.survey(photos, tmp_path, footprints=footprints, poses=poses, views=1)
    assert len(again.done) == 4 and len(again.district.measured) == 6
    assert colour_parser.calls == calls
