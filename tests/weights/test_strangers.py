"""A saved model cannot run code, choose what is read, or ask for any amount of memory."""

import json
import pickle
import shutil

import pytest

from facade_jax import FacadeError, load


@pytest.fixture
def folder(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "model")


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("format_version", 99, "format version 99 needs a newer"),
        ("model.architecture", "os.system", "the architecture is 'os.system'"),
        ("model.encoder", "../../weights", "encoder"),
        ("model.parent", "x", "no setting parent"),
        ("model.features", 10**9, "beyond its limits"),
        ("model.features", "many", "no model that can be built"),
        ("model.rates", [2] * 10**4, "beyond its limits"),
        ("base", "/etc", "needs a newer"),
        ("window", [10**5, 10**5], "beyond its limits"),
        ("heights", [0, "x"], "beyond its limits"),
        ("normalisation.deviation", [0, 1, 1], "beyond its limits"),
    ],
)
def test_a_hostile_description_is_refused(folder, path, value, message):
    description = fields = json.loads((folder / "model.json").read_text())
    *sections, key = path.split(".")
    for section in sections:
        fields = fields[section]
    fields[key] = value
    (folder / "model.json").write_text(json.dumps(description))
    with pytest.raises(FacadeError, match=message):
        load(folder)


def test_weights_are_never_unpickled_nor_followed_outside(folder, model_folder, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    weights = folder / "model.safetensors"
    weights.write_bytes(pickle.dumps(Trap()))
    with pytest.raises(FacadeError, match="damaged"):
        load(folder)
    assert not (tmp_path / "sprung").exists()
    weights.unlink()
    weights.symlink_to(model_folder / weights.name)
    with pytest.raises(FacadeError, match="link to outside"):
        load(folder)
