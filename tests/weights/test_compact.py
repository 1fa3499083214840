"""Models that are saved without their frozen kernels, and models that start from another."""

import dataclasses
import json
import runpy
from pathlib import Path

import jax
import numpy as np
import pytest
from flax.traverse_util import flatten_dict
from safetensors.numpy import save_file

from facade_jax import FacadeError
from facade_jax.weights import base
from facade_jax.weights.pretrained import load_pretrained
from facade_jax.weights.saved_model import BUNDLED_FOLDER, read_saved_model
from tests.tiny import assert_trees_close, random_variables, saved_model

REPOSITORY = "timm/vit_tiny_patch16_224.augreg_in21k_ft_in1k"
TIMM = {"qkv": "attn.qkv", "attention_out": "attn.proj", "mlp_in": "mlp.fc1", "mlp_out": "mlp.fc2"}


@pytest.fixture
def compact(tmp_path, monkeypatch):
    monkeypatch.delenv(base.FOLDER_VARIABLE, raising=False)
    saved, tensors = saved_model("detail"), {}
    saved.write(tmp_path / "model", REPOSITORY, "float16")
    for (*path, layer, _), x in flatten_dict(saved.variables["frozen"]).items():
        if layer == "patches":
            tensors["patch_embed.proj.weight"] = (
                x.reshape(16, 16, 3, -1).transpose(3, 2, 0, 1).copy()
            )
        else:
            tensors[f"blocks.{int(path[-1][5:]) - 1}.{TIMM[layer]}.weight"] = x.T.copy()
    save_file(tensors, tmp_path / "model.safetensors")
    return tmp_path / "model"


def test_the_frozen_kernels_come_back_from_a_folder(compact, monkeypatch):
    expected = saved_model("detail").variables
    assert_trees_close(read_saved_model(compact, base=compact.parent).variables, expected, 1e-3)
    monkeypatch.setenv(base.FOLDER_VARIABLE, str(compact.parent))
    assert_trees_close(read_saved_model(compact).variables["frozen"], expected["frozen"], 0)


def test_offline_the_error_says_what_to_download(compact, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    with pytest.raises(FacadeError, match=r"save https://.*/model\.safetensors .* FACADE_JAX_BASE"):
        read_saved_model(compact)


def test_a_model_cannot_choose_what_is_read(compact):
    path = compact / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"base": str(compact.parent)}))
    with pytest.raises(FacadeError, match="needs a newer"):
        read_saved_model(compact)


def test_a_description_of_version_1_still_opens(tmp_path):
    saved_model("segmenter").write(tmp_path)
    path = tmp_path / "model.json"
    old = {
        k: x for k, x in json.loads(path.read_text()).items() if k not in ("base", "opening_size")
    }
    path.write_text(json.dumps(old | {"format_version": 1}))
    assert_trees_close(read_saved_model(tmp_path).variables, saved_model("segmenter").variables, 0)


def test_kernels_stored_as_bytes_come_back_within_half_a_step(tmp_path):
    saved = saved_model("detail")
    saved.write(tmp_path / "whole")
    saved.write(tmp_path / "bytes", storage="int8")
    whole, small = ((tmp_path / x / "model.safetensors").stat().st_size for x in ("whole", "bytes"))
    assert small < 0.3 * whole
    assert_trees_close(read_saved_model(tmp_path / "bytes").variables, saved.variables, 0.51 / 127)


def test_low_rank_updates_start_from_zero_on_a_model_that_has_none(tmp_path):
    saved = saved_model("detail")
    plain = saved.model.clone(rank=0, frozen_blocks=0)
    dataclasses.replace(saved, model=plain, variables=random_variables(plain)).write(tmp_path)
    names = load_pretrained(saved.model, str(tmp_path)).tensors
    assert "params/decoder/within/kernel" in names
    assert not [name for name in names if name.endswith(("/down", "/up"))]


def test_fine_tuning_keeps_everything_and_the_classes_that_keep_their_names(tmp_path):
    saved = saved_model("detail")
    saved.write(tmp_path)
    start = load_pretrained(saved.model.clone(classes=("gutter", "Window")), str(tmp_path)).fill({})
    old = jax.tree.map(lambda x: x, saved.variables)
    new, before = (v["params"]["decoder"].pop("classifier")["kernel"] for v in (start, old))
    assert_trees_close(start, old, 0)
    np.testing.assert_array_equal(new[..., 1], before[..., saved.classes.index("window")])
    np.testing.assert_allclose(new[..., 0], before.mean(-1), atol=1e-6)


def test_the_bundling_script_writes_to_a_folder_of_ones_choice(model_folder, tmp_path, monkeypatch):
    # Were the choice ignored, the package's own model must not be what is overwritten.
    monkeypatch.setattr("facade_jax.weights.saved_model.BUNDLED_FOLDER", tmp_path / "package")
    monkeypatch.setattr("sys.argv", ["bundle", str(model_folder), str(tmp_path / "chosen")])
    runpy.run_path(str(Path(__file__).parents[2] / "scripts/bundle"))
    assert [x.name for x in tmp_path.iterdir()] == ["chosen"]
    whole, small = (read_saved_model(x).variables for x in (model_folder, tmp_path / "chosen"))
    assert_trees_close(small, whole, 0.51 / 127)


def test_the_bundled_model_is_small():
    assert 1e6 < sum(path.stat().st_size for path in BUNDLED_FOLDER.iterdir()) < 15e6
