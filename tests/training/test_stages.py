import json
import signal

import numpy as np
import pytest
from safetensors.numpy import load_file

from facade_jax import FacadeError, devices
from facade_jax.training.loop import train
from facade_jax.training.tasks.completion import channel_table
from tests.tiny import config
from tests.training.test_loop import change_batch, metrics

pytestmark = pytest.mark.slow(on="3.15")


def completion_weights(workdir):
    weights = load_file(workdir / "model" / "model.safetensors")
    return {name: x for name, x in weights.items() if "/completion/" in name}


def test_three_stages_hand_their_weights_on_and_resume(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "on_cpu", lambda: False)  # The plain forms compile sooner.
    changes = {
        "steps": 2,
        "completion.pattern_steps": 2,
        "completion.label_steps": 4,
        "model.pattern_stride": 2,
        "optimizer.learning_rate": 0,
    }
    with monkeypatch.context() as patch:
        change_batch(patch, 3, lambda batch: signal.raise_signal(signal.SIGTERM) or batch)
        with pytest.raises(FacadeError, match="saved at step 3"):
            train(config("rpcnet", **changes), tmp_path)
    first_stage = metrics(tmp_path / "patterns")
    train(config("rpcnet", **changes), tmp_path)

    assert metrics(tmp_path / "patterns") == first_stage
    assert [row["step"] for row in metrics(tmp_path / "label_maps") if "loss" in row] == [
        1,
        2,
        3,
        4,
    ]
    first, second, joint = (
        completion_weights(tmp_path / x) for x in ("patterns", "label_maps", "")
    )
    np.testing.assert_equal(joint, second)
    assert 0 < max(np.abs(second[name] - first[name]).max() for name in first) < 0.01
    assert (tmp_path / "losses.png").exists()
    assert (tmp_path / "label_maps" / "completions" / "000004.jpg").exists()
    training = json.loads((tmp_path / "model" / "model.json").read_text())["training"]
    assert training["earlier_photos"] == []


def test_a_union_is_part_of_a_pattern_only_if_its_classes_agree():
    table = channel_table(("wall", "Window", "sky"), [("wall", "sky"), ("wall", "Window")])
    assert table[:6].tolist() == [0, 1, 0, 0, 255, 255]
