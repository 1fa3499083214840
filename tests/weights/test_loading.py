import json
import shutil

import jax
import numpy as np
import pytest
from flax.traverse_util import flatten_dict
from safetensors.numpy import save_file

from facade_jax import FacadeError
from facade_jax.weights import hub
from facade_jax.weights.pretrained import load_pretrained
from facade_jax.weights.saved_model import read_saved_model
from facade_jax.weights.vit import fit_to_shape
from tests.tiny import assert_trees_close, saved_model

TIMM_NAMES = {"scale": "weight", "mean": "running_mean", "variance": "running_var"}


def as_timm_resnet(variables):
    tensors = {"fc.weight": np.zeros((3, 3), np.float32)}
    for (_, part, *path, name), value in flatten_dict(variables).items():
        if part != "encoder":
            continue
        block = "" if path == ["stem"] else f"layer{path[0][5]}.{int(path[0][-1]) - 1}."
        layers = {"stem": ("conv1", "bn1"), "shortcut": ("downsample.0", "downsample.1")}
        conv, norm = layers.get(path[-1], (path[-1], f"bn{path[-1][-1]}"))
        if name == "kernel":
            tensors[f"{block}{conv}.weight"] = value.transpose(3, 2, 0, 1).copy()
        else:
            tensors[f"{block}{norm}.{TIMM_NAMES.get(name, name)}"] = value
    return tensors


def test_a_local_folder_of_timm_weights(tmp_path):
    saved = saved_model("rpcnet")
    save_file(as_timm_resnet(saved.variables), tmp_path / "model.safetensors")
    stated = {"pretrained_cfg": {"mean": [0.5] * 3, "std": [0.25] * 3}}
    (tmp_path / "config.json").write_text(json.dumps(stated))
    pretrained = load_pretrained(saved.model, str(tmp_path))
    encoder = {name: {"encoder": tree["encoder"]} for name, tree in saved.variables.items()}
    assert_trees_close(pretrained.fill({}), encoder, 0)
    assert pretrained.normalisation == ((0.5,) * 3, (0.25,) * 3)

    with pytest.raises(FacadeError, match=r"does not fit the model: .*stage1_block3"):
        load_pretrained(saved.model.clone(encoder="resnet34"), str(tmp_path))


def test_a_deeper_network_is_not_silently_cut_short(tmp_path):
    saved = saved_model("rpcnet")
    tensors = as_timm_resnet(saved.variables)
    tensors["layer1.2.conv1.weight"] = tensors["layer1.1.conv1.weight"].copy()
    save_file(tensors, tmp_path / "model.safetensors")
    with pytest.raises(FacadeError, match="is not a resnet18"):
        load_pretrained(saved.model, str(tmp_path))


def test_a_layer_that_a_resnet_lacks_is_not_ignored(tmp_path):
    saved = saved_model("rpcnet")
    tensors = as_timm_resnet(saved.variables) | {"layer1.0.se.fc1.bias": np.zeros(2, np.float32)}
    save_file(tensors, tmp_path / "model.safetensors")
    with pytest.raises(FacadeError, match=r"is not a resnet18.*se\.fc1"):
        load_pretrained(saved.model, str(tmp_path))


def test_a_vgg_with_batch_normalisation_is_refused(tmp_path):
    names = "features.1.running_mean", "features.21.weight", "features.21.bias"
    save_file({name: np.ones(8, np.float32) for name in names}, tmp_path / "model.safetensors")
    with pytest.raises(FacadeError, match=r"is not a vgg16.*running_mean"):
        load_pretrained(saved_model("fcn").model, str(tmp_path))


def test_folders_and_hub_names_are_told_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(hub, "hub_folder", lambda name: f"the hub's {name}")
    for folder in ("timm", "google", "facebook/mine", "runs"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("timm/a", "google/a", "facebook/a", "someone/a"):
        assert hub.weights_folder(name) == f"the hub's {name}"
    assert hub.weights_folder("facebook/mine").samefile("facebook/mine")
    for name in ("runs/absent", "./timm/absent", str(tmp_path / "absent")):
        with pytest.raises(FacadeError, match="no such folder"):
            hub.weights_folder(name)


def test_an_mae_starts_a_segmenter_of_another_tile_and_patch(tmp_path):
    saved_model("mae").write(tmp_path)
    segmenter = saved_model("segmenter").model.clone(tile=(32, 96), patch=8)
    params = load_pretrained(segmenter, str(tmp_path)).fill({})["params"]
    assert list(params) == ["encoder"]
    assert params["encoder"]["positions"]["grid"].shape == (4, 12, 192)
    assert params["encoder"]["patches"]["kernel"].shape == (8 * 8 * 3, 192)
    blocks = saved_model("mae").variables["params"]["encoder"]["blocks"]
    assert_trees_close(params["encoder"]["blocks"], blocks, 0)


def test_an_enlarged_patch_keeps_its_embedding():
    rng = np.random.default_rng(0)
    kernel, patch = rng.standard_normal((16 * 16 * 3, 5)), rng.standard_normal((16, 16, 3))
    larger = fit_to_shape("params/encoder/patches/kernel", kernel, (32 * 32 * 3, 5))
    enlarged = np.asarray(jax.image.resize(patch, (32, 32, 3), "bilinear"))
    np.testing.assert_allclose(enlarged.ravel() @ larger, patch.ravel() @ kernel, atol=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "version 99 needs a newer"),
        ({"window": None}, "damaged"),
        ({"classes": ["wall", "window"]}, "does not fit the model"),
        ({"model": {"architecture": "os.system"}}, "the architecture is 'os.system'"),
    ],
)
def test_a_bad_description_is_named(model_folder, tmp_path, change, message):
    shutil.copytree(model_folder, tmp_path, dirs_exist_ok=True)
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(FacadeError, match=message):
        read_saved_model(tmp_path)


def test_truncated_weights_are_named(model_folder, tmp_path):
    shutil.copytree(model_folder, tmp_path, dirs_exist_ok=True)
    path = tmp_path / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(FacadeError, match=r"model\.safetensors: missing or damaged"):
        read_saved_model(tmp_path)
