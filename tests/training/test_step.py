import jax
import numpy as np
import optax
import pytest

from facade_jax import devices
from facade_jax.models.architectures import ARCHITECTURES
from facade_jax.training.experiment import Experiment
from facade_jax.training.step import State
from tests.tiny import assert_trees_close, config, saved_model

two_devices = pytest.mark.skipif(jax.local_device_count() < 2, reason="needs two devices")


def one_step(architecture, **changes):
    """The losses, gradients and statistics of the first batch."""
    experiment = Experiment(config(architecture, **changes))
    # An "optimiser" whose state is the gradient that it was last given.
    experiment.optimizer = optax.trace(decay=0)
    count = experiment.device_count
    state = State.start(saved_model(architecture).variables, experiment.optimizer)
    batch = devices.shard(experiment.loader.batch(0), count)
    result = experiment.parallel_step()(devices.replicate(state, count), batch)
    state, losses = devices.unreplicate(result)
    return losses, state.optimizer.trace, state.statistics


@two_devices
@pytest.mark.parametrize("architecture", ["rpcnet", "mae"])
def test_two_devices_give_the_step_of_one(architecture):
    one, two = (one_step(architecture, devices=count) for count in (1, 2))
    for ours, expected in zip(two, one, strict=True):
        if expected:
            assert_trees_close(ours, expected, 1e-4)
    unreached = [path[-2].key for path, x in jax.tree.leaves_with_path(one[1]) if not np.any(x)]
    assert unreached == (["positions"] * 2 if architecture == "mae" else [])


def test_accumulation_and_rematerialisation_change_nothing():
    plain = one_step("segmenter")
    frugal = one_step("segmenter", accumulate=2, **{"model.rematerialise": True})
    assert_trees_close(frugal[0], plain[0], 1e-5)
    assert_trees_close(frugal[1], plain[1], 1e-4)
    assert all(np.any(gradient) for gradient in jax.tree.leaves(plain[1]))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_step_lowers_for_gpus_and_tpus(architecture, monkeypatch):
    monkeypatch.setattr(devices, "on_cpu", lambda: False)
    # One device's share, with its collectives, stands for the parallel step.
    monkeypatch.setattr(devices, "parallel", lambda step, _: jax.vmap(step, axis_name="batch"))
    experiment = Experiment(config(architecture, precision="bfloat16"))
    state = State.start(saved_model(architecture).variables, experiment.optimizer)
    arguments = jax.tree.map(lambda x: x[None], (state, experiment.loader.batch(0)))
    step = jax.jit(experiment.parallel_step())
    program = jax.export.export(step, platforms=["cuda", "tpu"])(*arguments).mlir_module()
    assert "xbf16>" in program
    assert "LayoutConstraint" not in program  # which only the CPU's forms use
