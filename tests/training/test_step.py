import flax.linen as nn
import jax
import numpy as np
import optax
import pytest

from facade_jax import ops
from facade_jax.devices import sharding
from facade_jax.training.experiment import Experiment
from facade_jax.training.step import State
from tests.tiny import assert_trees_close, config, saved_model

pytestmark = pytest.mark.slow(on="3.14")

BATCHES = 12
UNEVEN = {"data.scale": (0.5, 0.9)}
"""Each photo fills a different part of its crop, and the rest has no label."""

two_devices = pytest.mark.skipif(jax.local_device_count() < 2, reason="needs two devices")


def as_two_hosts_load_it(experiment, step):
    """Each half then brings its own count of labelled pixels."""
    loaders = (experiment.task.loader_of(experiment.split.train, host=(i, 2)) for i in range(2))
    return jax.tree.map(lambda *x: np.concatenate(x), *(loader.batch(step) for loader in loaders))


def first_steps(architecture, batches=1, **changes):
    """The losses, gradients and statistics of each of the first batches, from the same start."""
    experiment = Experiment(config(architecture, **changes))
    # An "optimiser" whose state is the gradient that it was last given.
    experiment.optimizer = optax.trace(decay=0)
    count, step = experiment.device_count, experiment.parallel_step()
    start = State.start(saved_model(architecture).variables, experiment.optimizer)
    for i in range(batches):
        batch = as_two_hosts_load_it(experiment, i) if count == 2 else experiment.loader.batch(i)
        result = step(sharding.replicate(start, count), sharding.shard(batch, count))
        state, losses = sharding.unreplicate(result)
        yield losses, state.optimizer.trace, state.statistics


@pytest.fixture
def without_kinks(monkeypatch):
    """Rounding may tip a ReLU or a maximum the other way, and the gradient would then jump."""
    monkeypatch.setattr(ops, "relu", lambda x, dtype: nn.silu(x).astype(dtype))
    monkeypatch.setattr(nn, "relu", nn.silu)
    monkeypatch.setattr(ops, "max_pool", lambda x, size: x[:, ::2, ::2])


@two_devices
@pytest.mark.parametrize("architecture", ["rpcnet", "mae"])
def test_two_devices_give_the_step_of_one_on_every_batch(architecture, without_kinks):
    runs = (first_steps(architecture, BATCHES, devices=count, **UNEVEN) for count in (2, 1))
    for two, (losses, gradients, statistics) in zip(*runs, strict=True):
        assert_trees_close((two[0], two[2]), (losses, statistics), 1e-5)
        assert_trees_close(two[1], gradients, 1e-4)

    unreached = [path[-2].key for path, x in jax.tree.leaves_with_path(gradients) if not np.any(x)]
    assert unreached == (["positions"] * 2 if architecture == "mae" else [])


def test_accumulation_and_rematerialisation_change_nothing():
    (plain,) = first_steps("segmenter")
    (frugal,) = first_steps("segmenter", accumulate=2, **{"model.rematerialise": True})
    assert_trees_close(frugal[0], plain[0], 1e-5)
    assert_trees_close(frugal[1], plain[1], 1e-4)
    assert all(np.any(gradient) for gradient in jax.tree.leaves(plain[1]))


def test_only_the_updates_of_unfrozen_blocks_and_the_decoder_learn():
    ((_, gradients, kept),) = first_steps("detail")
    assert_trees_close(kept["frozen"], saved_model("detail").variables["frozen"], 0)
    blocks = gradients["encoder"]["blocks"]
    assert not any(np.any(x) for x in jax.tree.leaves(blocks["block1"]))
    assert set(blocks["block2"]["qkv"]) == {"down", "up", "bias"}
    assert all(np.any(x) for x in jax.tree.leaves((blocks["block2"], gradients["decoder"])))
