import jax
import numpy as np
import optax
import pytest

from facade_jax import devices
from facade_jax.training.experiment import Experiment
from facade_jax.training.step import State
from tests.tiny import assert_trees_close, config, relative_errors, saved_model

pytestmark = pytest.mark.slow(on="3.14")

two_devices = pytest.mark.skipif(jax.local_device_count() < 2, reason="needs two devices")


def first_steps(architecture, batches=1, **changes):
    """The losses, gradients and statistics of each of the first batches, from the same start."""
    experiment = Experiment(config(architecture, **changes))
    # An "optimiser" whose state is the gradient that it was last given.
    experiment.optimizer = optax.trace(decay=0)
    count, step = experiment.device_count, experiment.parallel_step()
    start = State.start(saved_model(architecture).variables, experiment.optimizer)
    for batch in experiment.loader.batches(0, batches):
        result = step(devices.replicate(start, count), devices.shard(batch, count))
        state, losses = devices.unreplicate(result)
        yield losses, state.optimizer.trace, state.statistics


@two_devices
@pytest.mark.parametrize(("architecture", "exceptions"), [("rpcnet", 6), ("mae", 0)])
def test_two_devices_give_the_step_of_one(architecture, exceptions):
    """On about one batch in four, rounding tips some ReLU across zero, where its gradient jumps.

    A fault in sharing the batch would show on every batch.
    """
    runs = (first_steps(architecture, batches=12, devices=count) for count in (2, 1))
    gradient_errors = []
    for two, (losses, gradients, statistics) in zip(*runs, strict=True):
        assert_trees_close((two[0], two[2]), (losses, statistics), 1e-5)
        gradient_errors.append(max(relative_errors(two[1], gradients).values()))
    assert sum(error > 1e-4 for error in gradient_errors) <= exceptions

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
