import json
import signal

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file

from facade_jax import FacadeError, load
from facade_jax.data.loader import Loader
from facade_jax.training.experiment import Experiment
from facade_jax.training.loop import train
from facade_jax.training.workdir import claim_workdir, earlier_run
from tests.tiny import config

pytestmark = pytest.mark.slow(on="3.15")


def metrics(workdir):
    return [json.loads(line) for line in (workdir / "metrics.jsonl").read_text().splitlines()]


def checkpoints(workdir):
    return sorted(int(path.name) for path in workdir.glob("checkpoints/[0-9]*"))


def change_batch(monkeypatch, step, change):
    """Passes the batch of one step through `change`, just before the loop takes it."""
    batches = Loader.batches

    def changed(loader, start, stop):
        for number, batch in enumerate(batches(loader, start, stop), start + 1):
            yield change(batch) if number == step else batch

    monkeypatch.setattr(Loader, "batches", changed)


def test_a_stopped_run_resumes_to_exactly_the_unbroken_weights(tmp_path, monkeypatch):
    settings = config("rpcnet", **{"data.occluder_probability": 0.5})
    unbroken = train(settings, tmp_path / "unbroken")
    with monkeypatch.context() as patch:
        change_batch(patch, 3, lambda batch: signal.raise_signal(signal.SIGTERM) or batch)
        with pytest.raises(FacadeError, match="saved at step 3"):
            train(settings, tmp_path / "resumed")
    resumed = train(settings, tmp_path / "resumed")

    ours, expected = (load_file(run.model / "model.safetensors") for run in (resumed, unbroken))
    np.testing.assert_equal(ours, expected)
    logs = [metrics(tmp_path / name) for name in ("resumed", "unbroken")]
    assert [row["step"] for row in logs[0]] == [1, 2, 3, 4, 5, 6]
    assert [row["loss"] for row in logs[0]] == [row["loss"] for row in logs[1]]
    assert {"segmentation", "occlusion", "pattern", "images_per_second"} < set(logs[0][-1])
    assert len(list((tmp_path / "resumed" / "evaluation").glob("*.jpg"))) == 2
    assert any((tmp_path / "resumed" / "tensorboard").iterdir())


def test_a_nan_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        nan = np.full(4, np.nan, np.float32)
        change_batch(patch, 4, lambda batch: batch._replace(labelled_share=nan))
        with pytest.raises(
            FacadeError, match=r"NaN .* by step 4; the checkpoint of step 2 is kept"
        ):
            train(config("segmenter"), tmp_path)
    assert checkpoints(tmp_path) == [2]
    assert not (tmp_path / "model").exists()

    trained = train(config("segmenter"), tmp_path)
    assert [row["step"] for row in metrics(tmp_path)] == [1, 2, 3, 4, 5, 6]
    assert np.isfinite(load(trained.model)(np.zeros((64, 64, 3), np.uint8)).probabilities).all()

    for change, message in [
        ({"seed": 1}, "config.seed was 0 and is now 1"),
        ({"optimizer.learning_rate": 0.5}, "holds another run"),
        ({"data.validation": 1}, "holds another run"),
        ({"steps": 3}, "already at step 6"),
    ]:
        with pytest.raises(FacadeError, match=message):
            train(config("segmenter", **change), tmp_path)
    assert checkpoints(tmp_path) == [4, 6]


def test_pretraining_learns_and_starts_a_segmenter(tmp_path):
    mae = train(config("mae", steps=150, checkpoint_every=150), tmp_path / "mae")
    losses = [row["loss"] for row in metrics(tmp_path / "mae")]
    assert np.mean(losses[-30:]) < 0.9 * np.mean(losses[:30])
    assert (tmp_path / "mae" / "reconstructions" / "000150.jpg").exists()
    with pytest.raises(FacadeError, match="no classes"):
        load(mae.model)

    frozen = {"pretrained": mae.model, "optimizer.encoder_rate_factor": 0, "data.validation": 2}
    segmenter = train(config("segmenter", **frozen), tmp_path / "segmenter")
    name = "params/encoder/blocks/block1/qkv/kernel"
    before, after = (load_file(run.model / "model.safetensors")[name] for run in (mae, segmenter))
    np.testing.assert_array_equal(after, before)
    assert 0 < metrics(tmp_path / "segmenter")[-1]["validation_mean_iou"] < 100


@pytest.mark.parametrize("name", ["config.json", "metrics.jsonl"])
def test_a_users_file_in_the_working_folder_is_not_overwritten(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(FacadeError, match="not from a training run"):
        train(config("segmenter"), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["{}"]


def test_data_may_move_but_not_change(tmp_path):
    def experiment(folder, photo):
        (tmp_path / folder).mkdir()
        Image.new("RGB", (64, 64)).save(tmp_path / folder / photo)
        data = {"dataset": "photos", "root": tmp_path / folder, "folds": 0, "split": ""}
        return Experiment(config("mae", **{f"data.{key}": x for key, x in data.items()}))

    claim_workdir(tmp_path, {}, experiment("first", "a.jpg"), done=0)
    claim_workdir(tmp_path, earlier_run(tmp_path), experiment("moved", "a.jpg"), done=2)
    with pytest.raises(FacadeError, match="other photos"):
        claim_workdir(tmp_path, earlier_run(tmp_path), experiment("other", "b.jpg"), done=2)


def test_a_failed_validation_keeps_the_checkpoint(tmp_path, monkeypatch):
    def validate(*_):
        raise FacadeError("a damaged photo")

    monkeypatch.setattr("facade_jax.training.tasks.parsing.ParsingTask.validate", validate)
    with pytest.raises(FacadeError, match="a damaged photo"):
        train(config("segmenter", steps=2), tmp_path)
    assert [path.name for path in (tmp_path / "checkpoints").iterdir()] == ["2"]
