"""Each folder of fixtures holds a tiny run, as the release that it is named after saved it."""

import shutil
from pathlib import Path

import jax
import numpy as np
import pytest

import facade_jax
from facade_jax.training import checkpoints
from facade_jax.training.config import base_config
from facade_jax.training.optimizer import make_optimizer
from facade_jax.training.step import State
from facade_jax.weights.saved_model import read_saved_model

RUNS = sorted((Path(__file__).parent / "fixtures").glob("[0-9]*"))


@pytest.fixture(params=RUNS, ids=lambda run: run.name)
def run(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "run")


def test_its_model_gives_what_it_gave(run):
    expected = np.load(run / "expected.npz")
    planes = facade_jax.load(run, precision="float32").parser.run_tiles(expected["windows"])
    np.testing.assert_allclose(planes, expected["planes"], atol=1e-5)


def test_its_checkpoint_opens_whole(run):
    variables = read_saved_model(run).variables
    like = State.start(variables, make_optimizer(base_config("fcn").optimizer, 2))
    step, tensors = checkpoints.Checkpoints(run / "checkpoints").newest()
    state = checkpoints.restored(tensors, like)
    assert step == 2 and set(map(id, tensors.values())) == set(map(id, jax.tree.leaves(state)))
    np.testing.assert_equal(state.variables, variables)
    assert any(np.any(x) for x in jax.tree.leaves(state.optimizer) if np.ndim(x))


def test_a_checkpoint_from_a_later_release_is_refused_by_name(run, monkeypatch):
    monkeypatch.setattr(checkpoints, "FORMAT_VERSION", 0)
    with pytest.raises(facade_jax.FacadeError, match="format version 1 needs a newer"):
        checkpoints.Checkpoints(run / "checkpoints").newest()
    assert (run / "checkpoints/2").exists()
