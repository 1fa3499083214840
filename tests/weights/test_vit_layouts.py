"""Published ViTs differ in their tokens. Each loads as it was trained, or is refused."""

import dataclasses
import json

import jax
import numpy as np
import pytest
from safetensors.numpy import save_file

from facade_jax import FacadeError
from facade_jax.models.layers import Mode
from facade_jax.weights.pretrained import load_pretrained
from facade_jax.weights.saved_model import read_saved_model
from tests.tiny import TILE, random_variables, saved_model

WIDTH, PATCHES = 192, 16
MODEL = saved_model("segmenter").model


def write_timm_vit(folder, positions=1 + PATCHES, **more_shapes):
    kernels = {"attn.qkv": (3, 1), "attn.proj": (1, 1), "mlp.fc1": (4, 1), "mlp.fc2": (1, 4)}
    layers = {f"blocks.0.{name}": (a * WIDTH, b * WIDTH) for name, (a, b) in kernels.items()}
    layers |= dict.fromkeys(("blocks.0.norm1", "blocks.0.norm2", "norm"), (WIDTH,))
    layers |= {"patch_embed.proj": (WIDTH, 3, 16, 16), "head": (10, WIDTH)}
    shapes = {"cls_token": (1, 1, WIDTH), "pos_embed": (1, positions, WIDTH), **more_shapes}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    rng = np.random.default_rng(0)
    tensors = {name: rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    save_file(tensors, folder / "model.safetensors")
    return tensors


@pytest.mark.parametrize(("registers", "with_positions"), [(4, 0), (4, 1), (4, 5), (1, 2)])
def test_a_token_takes_its_position_if_it_has_one(tmp_path, registers, with_positions):
    given = write_timm_vit(tmp_path, with_positions + PATCHES, reg_token=(1, registers, WIDTH))
    pretrained = load_pretrained(MODEL, str(tmp_path))
    assert pretrained.model.registers == registers

    tokens = np.concatenate([given["cls_token"][0], given["reg_token"][0]])
    tokens[:with_positions] += given["pos_embed"][0, :with_positions]
    encoder = pretrained.fill({})["params"]["encoder"]
    np.testing.assert_array_equal(np.vstack([encoder["class_token"], encoder["registers"]]), tokens)
    grid = given["pos_embed"][0, with_positions:].reshape(4, 4, WIDTH)
    np.testing.assert_array_equal(encoder["positions"]["grid"], grid)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dist_token": (1, 1, WIDTH), "positions": 2 + PATCHES}, "also has encoder/dist_token"),
        ({"norm_pre.bias": (WIDTH,)}, "also has encoder/norm_pre"),
        ({"blocks.0.attn.q_norm.bias": (64,)}, "also has .*q_norm"),
        ({"positions": 1 + 5 * 4}, "positions/grid has shape"),
    ],
)
def test_what_would_be_ignored_is_refused(tmp_path, changes, message):
    write_timm_vit(tmp_path, **changes)
    with pytest.raises(FacadeError, match=message):
        load_pretrained(MODEL, str(tmp_path))


@pytest.mark.parametrize("stated", [{"num_attention_heads": 6}, {"hidden_act": "quick_gelu"}])
def test_other_heads_or_activations_are_refused(tmp_path, stated):
    write_timm_vit(tmp_path)
    (tmp_path / "config.json").write_text(json.dumps(stated))
    with pytest.raises(FacadeError, match=f"is not a vit_tiny, since its {min(stated)}"):
        load_pretrained(MODEL, str(tmp_path))


@pytest.mark.parametrize("architecture", ["detail", "segmenter", "mae"])
def test_registers_are_saved_and_used(tmp_path, architecture):
    plain = saved_model(architecture)
    model = plain.model.clone(registers=3)
    dataclasses.replace(plain, model=model, variables=random_variables(model)).write(tmp_path)
    saved = read_saved_model(tmp_path)
    assert saved.model == load_pretrained(plain.model, str(tmp_path)).model == model

    images = np.random.default_rng(0).standard_normal((2, *TILE, 3), np.float32)
    apply = jax.jit(lambda variables: saved.model.apply(variables, images, Mode())[0])
    before = np.array(apply(saved.variables))
    saved.variables["params"]["encoder"]["registers"] = np.eye(3, WIDTH, dtype=np.float32)
    assert np.abs(apply(saved.variables) - before).max() > 1e-3


def test_a_model_from_before_registers_has_none(tmp_path):
    saved_model("detail").write(tmp_path)
    description = json.loads((tmp_path / "model.json").read_text())
    del description["model"]["registers"]
    (tmp_path / "model.json").write_text(json.dumps(description))
    assert read_saved_model(tmp_path).model == saved_model("detail").model
