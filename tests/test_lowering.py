"""With no accelerator at hand: each model's programs lower for CUDA and TPU, under each choice."""

from functools import partial

import jax
import jax.numpy as jnp
import pytest

from facade_jax import devices, ops
from facade_jax.models.architectures import (
    ARCHITECTURES,
    input_channels,
    prepared_kernels,
    variable_shapes,
)
from facade_jax.models.layers import Mode
from facade_jax.training.experiment import Experiment
from facade_jax.training.step import State
from tests.tiny import WINDOW, config

pytestmark = pytest.mark.slow(on="3.15")

# Enough iterations and a wide enough rate for the choices to matter.
CHANGES = {"rpcnet": {"model.iterations": 2, "model.rates": (12,)}}
OTHER_CHOICES = ops.Choices(unroll=False, atrous="taps", attention="xla")


def lowered(function, *arguments):
    program = jax.export.export(jax.jit(function), platforms=["cuda", "tpu"])(*arguments)
    return program.mlir_module()


def forward_passes(experiment):
    mode, variables = Mode(jnp.bfloat16), variable_shapes(experiment.model)
    images = jax.ShapeDtypeStruct((1, *WINDOW, input_channels(experiment.model)), jnp.float32)

    def plain_and_prepared(variables, images):
        prepared = variables | prepared_kernels(experiment.model, mode, variables)
        return [experiment.model.apply(given, images, mode) for given in (variables, prepared)]

    return lowered(plain_and_prepared, variables, images)


def train_step(experiment):
    start = partial(State.start, optimizer=experiment.optimizer)
    arguments = jax.eval_shape(start, variable_shapes(experiment.model)), experiment.loader.batch(0)
    one_share = jax.tree.map(lambda x: jax.ShapeDtypeStruct((1, *x.shape), x.dtype), arguments)
    return lowered(experiment.parallel_step(), *one_share)


@pytest.fixture
def attention_forms(monkeypatch):
    """Poses as an H100, and records each attention asked for. cuDNN's cannot trace without one."""
    asked, attention = set(), jax.nn.dot_product_attention

    def recording(*arguments, implementation):
        asked.add(implementation)
        return attention(*arguments, implementation="xla")

    monkeypatch.setattr(jax.nn, "dot_product_attention", recording)
    monkeypatch.setattr(devices, "has_cudnn_attention", lambda: True)
    monkeypatch.setattr(devices, "on_cpu", lambda: False)
    # One device's share, with its collectives, stands for the parallel step.
    monkeypatch.setattr(devices, "parallel", lambda step, _: jax.vmap(step, axis_name="batch"))
    return asked


@pytest.mark.parametrize(
    ("architecture", "choices"),
    [(name, ops.Choices()) for name in ARCHITECTURES]
    + [(name, OTHER_CHOICES) for name in ("rpcnet", "segmenter")],
)
def test_lowers_for_gpus_and_tpus(architecture, choices, attention_forms):
    changes = CHANGES.get(architecture, {})
    experiment = Experiment(config(architecture, precision="bfloat16", **changes))
    with ops.choosing(choices):
        programs = forward_passes(experiment), train_step(experiment)

    for program in programs:
        assert "xbf16>" in program
        assert "LayoutConstraint" not in program  # which only the CPU's forms use
        if architecture == "rpcnet":
            assert ("rhs_dilate = [12, 12]" in program) == (choices.atrous == "convolution")
            assert ("stablehlo.while" in program) != choices.unroll
    if architecture in ("segmenter", "mae"):
        assert ("cudnn" in attention_forms) == (choices.attention == "cudnn")
