import resource
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file

from facade_jax import FacadeError
from facade_jax.data import loader
from facade_jax.training.loop import train
from facade_jax.training.workdir import locked
from tests.tiny import config
from tests.training import killed_run
from tests.training.test_loop import change_batch, checkpoints, metrics

pytestmark = pytest.mark.slow(on="3.14")


def weights(workdir):
    return load_file(workdir / "model/model.safetensors")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return train(config("segmenter"), tmp_path_factory.mktemp("unbroken")).model.parent


def assert_it_resumes(workdir, unbroken):
    train(config("segmenter"), workdir)
    np.testing.assert_equal(weights(workdir), weights(unbroken))


def test_twenty_kills_change_nothing(tmp_path):
    train(killed_run.settings(), tmp_path / "unbroken")
    command = [sys.executable, "-m", killed_run.__name__, tmp_path / "killed"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    assert int(done.stdout) >= 5
    train(killed_run.settings(), tmp_path / "killed")
    np.testing.assert_equal(weights(tmp_path / "killed"), weights(tmp_path / "unbroken"))
    assert [row["step"] for row in metrics(tmp_path / "killed")] == list(range(1, 61))


def test_ctrl_c_saves(tmp_path, unbroken, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(FacadeError, match="saved at step 3"):
        change_batch(patch, 3, lambda batch: signal.raise_signal(signal.SIGINT) or batch)
        train(config("segmenter"), tmp_path)
    assert_it_resumes(tmp_path, unbroken)


@pytest.mark.parametrize("death", [MemoryError, SystemExit])
def test_a_dead_loader_thread_is_named_and_costs_no_step(tmp_path, unbroken, monkeypatch, death):
    def augment(example, settings, rng, *rest, real=loader.augment, **named):
        if rng.bit_generator.seed_seq.entropy[-1] == 13:
            raise death
        return real(example, settings, rng, *rest, **named)

    message = rf"loading synthetic_\d+ failed: .*{death.__name__}.*saved at step 3"
    with monkeypatch.context() as patch, pytest.raises(FacadeError, match=message):
        patch.setattr(loader, "augment", augment)
        train(config("segmenter"), tmp_path)
    assert checkpoints(tmp_path) == [2, 3]


def test_a_full_disk_keeps_the_last_checkpoint(tmp_path, unbroken, monkeypatch):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_the_disk(batch):
        while not (tmp_path / "checkpoints/2").exists():
            pass
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, usual[1]))
        return batch

    message = r"cannot save step 4 \(File too large\); the checkpoint of step 2 is kept"
    try:
        with monkeypatch.context() as patch, pytest.raises(FacadeError, match=message):
            change_batch(patch, 4, fill_the_disk)
            train(config("segmenter"), tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert checkpoints(tmp_path) == [2]
    assert_it_resumes(tmp_path, unbroken)


def test_a_limit_that_free_space_does_not_show_prints_one_line(tmp_path):
    program = """
import pathlib, resource, numpy, facade_jax.training.checkpoints as module
tensors = dict(enumerate(numpy.random.default_rng(0).random((200, 50_000))))
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
try:
    module.Checkpoints(pathlib.Path("run")).save(1, tensors)
except module.FacadeError as error:
    raise SystemExit(str(error).partition(": ")[2])
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert done.stderr == b"cannot save step 1 (File too large); nothing was saved\n"


@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(tmp_path, unbroken, caplog, damage):
    workdir = shutil.copytree(unbroken, tmp_path / "run", ignore=shutil.ignore_patterns("model"))
    for file in (x for x in (workdir / "checkpoints/6").rglob("*") if x.stat().st_size > 50_000):
        data = bytearray(file.read_bytes())
        data[len(data) // 2] ^= 1
        file.write_bytes(data[:99] if damage == "cut" else data)
    assert_it_resumes(workdir, unbroken)
    assert "6 is damaged, and is set aside as 6.damaged1" in caplog.text


def test_a_second_run_and_another_model_are_refused(unbroken):
    with locked(unbroken), pytest.raises(FacadeError, match="another run is using it"):
        train(config("segmenter"), unbroken)
    with pytest.raises(FacadeError, match=r"model\.architecture was 'segmenter' and is now 'unet'"):
        train(config("unet"), unbroken)
    assert checkpoints(unbroken) == [4, 6]


def test_a_failed_download_is_named_before_anything_is_written(tmp_path, monkeypatch):
    def fail(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.snapshot_download", fail)
    with pytest.raises(FacadeError, match=r"nobody/nothing: .* could not be downloaded"):
        train(config("segmenter", pretrained="nobody/nothing"), tmp_path / "run")
    assert not (tmp_path / "run").exists()
