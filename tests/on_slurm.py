"""The manual's Slurm lines. `scripts/test-slurm` starts the cluster, and runs these on it."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from facade_jax.data.synthesis import render_facade
from facade_jax.training.loop import train
from tests.tiny import config, overrides
from tests.training.test_faults import weights
from tests.training.test_loop import metrics

pytestmark = pytest.mark.skipif(
    "FACADE_OWN_SLURM" not in os.environ, reason="these must not reach a real cluster"
)
MANUAL = (Path(__file__).parents[1] / "docs/clusters.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def _one_device_a_task(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JAX_NUM_CPU_DEVICES", "1")


def manual_line(pattern):
    """Less its GPU options."""
    words = shlex.split(re.search(f"^{pattern}.*", MANUAL, re.MULTILINE)[0])
    return [word for word in words if not word.startswith("--gres")]


def on_two_tasks(command, *arguments):
    """The manual's line on this one node, with `arguments` for its dots."""
    line = manual_line(f"srun .* facade-jax {command} ")
    start, dots = line.index("facade-jax"), line.index("...") if "..." in line else len(line)
    here = ["--nodes=1", "--ntasks-per-node=2"]
    return [*line[:start], *here, *line[start:dots], *arguments, *line[dots + 1 :]]


def training(**changes):
    fields = [f"--config.{name}={x}" for name, x in (overrides("unet") | changes).items()]
    return on_two_tasks("train", "--config=occluded:unet", "--workdir=run", *fields)


def test_batch_normalisation_on_two_tasks_is_that_of_one_process_and_resumes():
    for steps in (2, 4):
        done = subprocess.run(training(steps=steps), capture_output=True, text=True, timeout=900)
        assert done.returncode == 0 and "on each of 2 hosts" in done.stderr, done.stderr
        train(config("unet", steps=steps), "alone")
    assert "Resuming from step 2" in done.stderr
    together, alone = ([x["loss"] for x in metrics(Path(name))] for name in ("run", "alone"))
    assert together == pytest.approx(alone, abs=1e-3) and len(alone) == 4
    together, alone = weights(Path("run")), weights(Path("alone"))
    statistics = [name for name in alone if name.endswith(("mean", "variance"))]
    assert statistics
    for name in statistics:
        np.testing.assert_allclose(together[name], alone[name], atol=1e-3, rtol=0)


def test_surveys_in_an_array_and_on_two_tasks_give_the_table_of_one_process(monkeypatch):
    Path("PHOTOS").mkdir()
    for seed in range(9):
        Image.fromarray(render_facade(seed, (256, 256)).photo).save(f"PHOTOS/{seed}.png")
    monkeypatch.setenv("SBATCH_WAIT", "1")
    alone = ["facade-jax", "survey", "PHOTOS", "--out", "results"]
    tables = []
    for command in (alone, manual_line("sbatch "), on_two_tasks("survey")):
        subprocess.run(command, check=True, timeout=900)
        tables.append((Path("results").rename(str(len(tables))) / "facades.csv").read_bytes())
    assert tables[0] == tables[1] == tables[2] and len(tables[0].splitlines()) > 9


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--ntasks-per-node=4 --gres=gpu:4", ["0", "1", "2", "3"]),
        ("--ntasks-per-node=2 --gres=gpu:4", ["0 1", "2 3"]),
        ("--ntasks-per-node=1 --gres=gpu:4", ["0 1 2 3"]),
        ("--ntasks=2 --gpus-per-task=1", ["0", "1"]),
        ("--ntasks=2 --gpus-per-task=2", ["0 1", "2 3"]),
    ],
)
def test_each_gpu_goes_to_one_task(options, expected):
    program = """
import os, jax, facade_jax.devices
facade_jax.devices.join_hosts()
seen = os.environ["CUDA_VISIBLE_DEVICES"].split(",")
print("GPUs", *(seen[int(x)] for x in jax.config.values["jax_cuda_visible_devices"].split(",")))
"""
    command = ["srun", *options.split(), sys.executable, "-c", program]
    printed = subprocess.check_output(command, text=True, timeout=300)
    assert sorted(re.findall("GPUs (.*)", printed)) == expected
