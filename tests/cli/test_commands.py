import io
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from facade_jax.cli.main import main
from facade_jax.data.datasets import open_dataset
from facade_jax.data.synthesis import CLASSES, render_facade
from facade_jax.imaging.masks.files import write_mask
from tests.tiny import overrides


def run(*arguments):
    main([str(argument) for argument in arguments])


def fails(*arguments):
    with pytest.raises(SystemExit) as stop:
        run(*arguments)
    assert isinstance(stop.value.code, str)
    assert "\n" not in stop.value.code
    return stop.value.code


def files(folder):
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))
    return sorted(name for name in names if not name.startswith("."))


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "fotos é"
    folder.mkdir()
    Image.fromarray(render_facade(0, (91, 75)).photo).save(folder / "a.png")
    return folder


def test_help_does_not_wait_for_heavy_imports():
    code = "import sys, facade_jax.cli.main; print({'jax', 'cv2', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.slow(on="3.14")
def test_train_as_a_module(tmp_path):
    fields = [f"--config.{name}={value}" for name, value in overrides("segmenter").items()]
    command = [sys.executable, "-m", "facade_jax.train", "--config", "rtfp_ecp", *fields]
    done = subprocess.run([*command, "--workdir", tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "in float32" in done.stderr
    assert "mean IoU" in done.stdout
    assert files(tmp_path / "model") == ["model.json", "model.safetensors"]
    assert "config.stps is not a field" in fails("train", "--config=quickstart", "--config.stps", 1)


@pytest.mark.slow(on="3.14")
def test_predict_names_a_bad_photo_and_finishes_the_rest(photos, model_folder, capsys):
    (photos / "cut.jpg").write_bytes(b"\xff\xd8\xff")
    (photos / ".DS_Store").write_bytes(b"x")
    # Later runs replace earlier results, and do not take any for photos.
    for out in (photos / "first", photos / "first", photos / "second"):
        assert "1 of 2 photos failed" in fails(
            "predict", photos, "--out", out, "--model", model_folder
        )
        assert "cut.jpg" in capsys.readouterr().err
        assert files(out) == ["a.json", "a.occlusion.png", "a.overlay.jpg", "a.png", "classes.json"]
    with Image.open(out / "a.png") as mask:
        assert (mask.mode, mask.size) == ("P", (75, 91))
    assert json.loads((out / "classes.json").read_text()) == list(CLASSES)
    assert json.loads((out / "a.json").read_text())["height"] == 91


def test_an_ascii_terminal_gets_escapes(photos, model_folder, monkeypatch):
    screen = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(screen, "ascii", write_through=True))
    run("predict", photos, "--model", model_folder, "--out", photos.with_name("é"))
    assert screen.getvalue().endswith(b"\\xe9\n")


def test_predict_overwrites_nothing_of_the_users(photos, tmp_path, model_folder):
    before, model = (photos / "a.png").read_bytes(), ("--model", model_folder)
    (tmp_path / "a.jpg").write_bytes(before)
    assert "not an earlier result" in fails("predict", tmp_path / "a.jpg", "--out", photos, *model)
    (photos / "classes.json").write_text(json.dumps(CLASSES))
    assert "not an earlier result" in fails("predict", tmp_path / "a.jpg", "--out", photos, *model)
    (tmp_path / "cats").mkdir()
    (tmp_path / "cats" / "classes.json").write_text('["cat"]')
    assert "other classes" in fails("predict", photos, "--out", tmp_path / "cats", *model)
    assert (photos / "a.png").read_bytes() == before


def test_a_model_scores_what_its_predictions_score(tmp_path, model_folder, capsys):
    (tmp_path / "list.txt").write_text("synthetic_500\nsynthetic_501\n")
    for stem in ("synthetic_500", "synthetic_501"):
        Image.fromarray(open_dataset("synthetic").photo(stem)).save(tmp_path / f"{stem}.png")
    run("predict", tmp_path, "--out", tmp_path / "masks", "--model", model_folder)
    capsys.readouterr()
    evaluate = ("evaluate", "--dataset", "synthetic", "--json")
    run(*evaluate, "--predictions", tmp_path / "masks")
    from_masks = json.loads(capsys.readouterr().out)
    split = ("--split-file", tmp_path / "list.txt")
    run(*evaluate, "--model", model_folder, *split, "--out", tmp_path / "report")
    assert json.loads(capsys.readouterr().out) == from_masks
    assert files(tmp_path / "report") == [
        "scores.json",
        "synthetic_500.comparison.jpg",
        "synthetic_501.comparison.jpg",
    ]
    assert "no mask for" in fails(*evaluate, "--predictions", tmp_path / "masks", "--split", "test")


def test_published_masks_get_their_published_score(real_data, capsys):
    masks = real_data / "published" / "ecp_pflnet" / "2"
    run("evaluate", "--dataset=ecp", "--data", real_data / "ecp", "--predictions", masks, "--json")
    assert json.loads(capsys.readouterr().out)["mean_iou"] == pytest.approx(84.74, abs=0.01)


def test_refine_straightens_another_models_mask(tmp_path):
    photo, truth = np.full((200, 200, 3), 200, np.uint8), np.zeros((200, 200), np.uint8)
    photo[50:150, 70:130], truth[50:150, 70:130] = 40, 1
    rough = truth.copy()
    rough[50:56, 70:76] = rough[90:110, 127:130] = 0
    Image.fromarray(photo).save(tmp_path / "a.png")
    write_mask(tmp_path / "masks" / "a.png", rough, ["wall", "window"])
    (tmp_path / "names.json").write_text('["wall", "window"]')
    command = ("refine", tmp_path / "a.png", "--masks", tmp_path / "masks")
    assert "--classes" in fails(*command, "--out", tmp_path / "out")
    command += ("--classes", tmp_path / "names.json")
    assert "another output folder" in fails(*command, "--out", tmp_path / "masks")

    run(*command, "--out", tmp_path / "out", "--stages")
    assert files(tmp_path / "out") == ["a.json", "a.png", "a.stages.jpg", "classes.json"]
    with Image.open(tmp_path / "out" / "a.png") as mask:
        assert (np.asarray(mask) != truth).sum() < (rough != truth).sum() / 2
