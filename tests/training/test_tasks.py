import json
import subprocess
import sys

import numpy as np
import pytest

from facade_jax import FacadeError
from facade_jax.models.architectures import ARCHITECTURES
from facade_jax.training.experiment import Experiment
from facade_jax.training.loop import train
from facade_jax.training.tasks import TASKS
from facade_jax.training.tasks.parsing import ParsingTask
from facade_jax.training.tasks.task import Validation
from tests.tiny import config


class NightTask(ParsingTask):
    def prepare(self, crop, rng):
        return crop._replace(photo=np.full_like(crop.photo, 7))

    def objective(self, model, variables, images, batch, mode):
        losses, statistics = super().objective(model, variables, images, batch, mode)
        return losses | {"brightness": batch.photos.mean()}, statistics

    def validate(self, saved):
        return Validation("dark", {"stars": 3}, {"nights": self.loader.batch(0).photos[0]})

    def test(self, saved, out):
        return None


@pytest.mark.slow(on="3.14")
def test_a_new_task_is_a_class_and_a_line_in_the_table(tmp_path, monkeypatch):
    monkeypatch.setitem(TASKS, "night", NightTask)
    train(config("segmenter", task="night", steps=1), tmp_path)
    step, validation = map(json.loads, (tmp_path / "metrics.jsonl").read_text().splitlines())
    assert step["brightness"] == pytest.approx(7) and validation == {"step": 1, "stars": 3}
    assert (tmp_path / "nights/000001.jpg").exists() and (tmp_path / "losses.png").exists()


def test_each_architecture_names_a_task_and_only_parsers_parse():
    for model in ARCHITECTURES.values():
        assert (TASKS[model.task] is ParsingTask) == (not model.other_use)


@pytest.mark.parametrize(
    ("architecture", "change", "message"),
    [
        ("segmenter", {"task": "pretraining"}, "config.task is 'pretraining'"),
        ("completion", {"pretrained": "default"}, "starts from config.completion.start"),
        ("inpainter", {"pretrained": "default"}, "starts from random weights"),
        ("inpainter", {"data.occluder_probability": 0.5}, "learns from clean photos"),
        ("rpcnet", {"plug_in_completion": True}, "is for the detail architecture"),
        ("segmenter", {"plug_in_completion": True}, "is for the detail architecture"),
        ("detail", {"model.rank": -1}, "config.model.rank is -1, but must be at least 0"),
    ],
)
def test_a_config_that_does_not_suit_the_model_is_refused(architecture, change, message):
    with pytest.raises(FacadeError, match=message):
        Experiment(config(architecture, **change))


def test_the_gpu_benchmark_can_import_the_tasks_without_the_config_library():
    code = "import sys; sys.modules['ml_collections'] = None; import facade_jax.training.tasks"
    subprocess.run([sys.executable, "-c", code], check=True)
