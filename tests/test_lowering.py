"""With no accelerator at hand: the real programs trace and lower for CUDA and TPU.

Only shapes go in, so nothing is downloaded, compiled or run.
"""

import itertools
import runpy
from functools import partial
from inspect import signature

import jax
import pytest
from jax._src.cudnn import fused_attention_stablehlo as cudnn

from facade_jax import devices, load_config, ops
from facade_jax.inference.network import _planes
from facade_jax.models.architectures import (
    ARCHITECTURES,
    prepared_kernels,
    variable_shapes,
    with_prepared,
)
from facade_jax.models.layers import Mode
from facade_jax.models.vit import OnViT
from facade_jax.training.config_files import SHIPPED
from facade_jax.training.experiment import Experiment
from facade_jax.training.stages import earlier_stages
from facade_jax.training.step import State
from tests import tiny

pytestmark = pytest.mark.slow(on="3.15")

BASELINES = ("fcn", "unet", "pspnet", "deeplabv3plus")
ROWS = (*BASELINES, "fcn+rp", "fcn+ca")
ABLATIONS = [
    f"{size},{patch},random"
    for size, patch in itertools.product(("tiny", "small", "base", "large"), (8, 16, 32))
]
VARIANTS = {
    "fine_tune": ("segmenter", "rpcnet", *BASELINES),
    "large": ("4",),
    "occluded": ROWS,
    "occluded_cpu": ROWS,
    "rtfp_ablation": ABLATIONS,
    "rtfp_ablation_cpu": ABLATIONS,
    "student": ("shallow",),
}
WITHOUT_FILES = {
    "pretrained": "",
    "precision": "bfloat16",
    "data.dataset": "synthetic",
    "data.split_file": "",
    "data.split": "1",
    "data.folds": 256,
    "data.validation": 0,
    "data.height": 64,
}
CUDNN, CUDNN_GRADIENT = "__cudnn$fmhaSoftmax", "__cudnn$fmhaSoftmaxBackward"


def shipped_configs():
    """Every config, variant and stage, but only once where they differ in no layer or size."""
    names = sorted(file.stem for file in SHIPPED.glob("*.py"))
    names += [f"{name}:{variant}" for name in VARIANTS for variant in VARIANTS[name]]
    distinct = {}
    for name in names:
        whole = load_config(name)
        stages = {f"{name}/{stage}": x for stage, x in earlier_stages(whole).items()}
        for label, config in ({name: whole} | stages).items():
            sizes = config.batch_size, config.accumulate, config.data.crop
            key = repr((config.model, sizes, config.overlap_loss))
            distinct.setdefault(key, pytest.param(config, id=label))
    return list(distinct.values())


@pytest.fixture(scope="module", autouse=True)
def ampere():
    """Poses as the oldest card with cuDNN's attention, the strictest. JAX's checks all run."""
    jax.clear_caches()  # They hold traces of the CPU's forms, and must not keep these.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(devices, "on_cpu", lambda: False)
        patch.setattr(devices, "has_cudnn_attention", lambda: True)
        patch.setattr(cudnn, "check_cudnn_version", lambda: 91200)
        patch.setattr(cudnn, "check_compute_capability", lambda least: float(least) <= 8)
        yield
    jax.clear_caches()


def lowered(platforms, function, *arguments):
    return jax.jit(function).trace(*arguments).lower(lowering_platforms=platforms).as_text()


def inference(experiment, platforms=("cuda",)):
    """With prepared kernels, and a tile dealt to each device."""
    model, mode = experiment.model, Mode(experiment.dtype)

    def planes(variables, photos):
        variables = with_prepared(variables, prepared_kernels(model, mode, variables))
        return _planes(model, experiment.normalisation, mode, variables, photos)

    shape = devices.local_count(), *experiment.tile, model.input_channels
    return lowered(platforms, planes, variable_shapes(model), jax.ShapeDtypeStruct(shape, "uint8"))


def train_step(experiment, platforms=("cuda",)):
    """The result of `jax.pmap`, which `sharding.parallel` would go on to compile for the CPU."""
    mapped, pmap = [], jax.pmap
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jax, "pmap", lambda *a, **k: mapped.append(pmap(*a, **k)))
        experiment.parallel_step()
    start = partial(State.start, optimizer=experiment.optimizer)
    state = jax.eval_shape(start, variable_shapes(experiment.model))
    shares = experiment.device_count, experiment.config.batch_size // experiment.device_count
    one = experiment.task.loader_of(experiment.split.train, batch_size=1).batch(0)
    batch = jax.tree.map(lambda x: jax.ShapeDtypeStruct((*shares, *x.shape[1:]), x.dtype), one)
    return lowered(platforms, *mapped, state, batch)


def without_files(config):
    config.update_from_flattened_dict(WITHOUT_FILES)
    if "completion" in config:
        config.completion.start = ""
    return Experiment(config)


def test_no_config_has_variants_that_are_left_out():
    makers = {file.stem: runpy.run_path(file)["get_config"] for file in SHIPPED.glob("*.py")}
    assert {name for name, make in makers.items() if signature(make).parameters} == set(VARIANTS)


@pytest.mark.parametrize("config", shipped_configs())
def test_a_shipped_config_trains_on_a_gpu(config):
    experiment = without_files(config)
    program = train_step(experiment)
    assert (CUDNN_GRADIENT in program) == isinstance(experiment.model, OnViT)
    assert ("all_reduce" in program) == (experiment.device_count > 1)


@pytest.mark.parametrize("name", ["facade", "rtfp_cfp", "rpcnet_ecp"])
def test_a_shipped_config_predicts_on_a_gpu(name):
    experiment = without_files(load_config(name))
    assert (CUDNN in inference(experiment)) == isinstance(experiment.model, OnViT)


@pytest.mark.parametrize(
    ("changes", "gradients"),
    [
        ({"devices": 1}, 2),
        ({"model.rematerialise": True, "accumulate": 2}, 2),
        ({"model.decoder_width": 256}, 2),
        ({"model.decoder_width": 272}, 1),
        ({"model.decoder_width": 24}, 1),
        ({"precision": "float32"}, 0),
    ],
    ids=str,
)
def test_cudnn_gets_only_the_attention_that_it_takes(changes, gradients):
    """The encoder has one block, and the decoder has one of two heads."""
    config = tiny.config("segmenter", **{"precision": "bfloat16", "devices": 0} | changes)
    assert train_step(Experiment(config)).count(CUDNN_GRADIENT) == gradients


@pytest.mark.parametrize(
    ("architecture", "choices"),
    [(name, ops.Choices(attention="xla")) for name in ARCHITECTURES]
    + [
        (
            "rpcnet",
            ops.Choices(unroll=False, atrous="taps", fold=True, fuse_bias=True, by_element=True),
        )
    ],
)
def test_lowers_for_tpus_and_under_other_choices(architecture, choices):
    # Enough iterations and a wide enough rate for the choices to matter.
    changes = {"model.iterations": 2, "model.rates": (12,)} if architecture == "rpcnet" else {}
    experiment = Experiment(tiny.config(architecture, precision="bfloat16", devices=0, **changes))
    with ops.choosing(choices):
        programs = [train_step(experiment, ("cuda", "tpu"))]
        if architecture != "mae":
            programs.append(inference(experiment, ("cuda", "tpu")))

    for program in programs:
        assert "xbf16>" in program
        assert CUDNN not in program
        assert "LayoutConstraint" not in program  # which only the CPU's forms use
        if architecture == "rpcnet":
            assert ("rhs_dilate = [12, 12]" in program) == (choices.atrous == "convolution")
            assert ("stablehlo.while" in program) != choices.unroll
