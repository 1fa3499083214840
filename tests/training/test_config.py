import dataclasses

import pytest

from facade_jax import FacadeError, load_config
from facade_jax.models.architectures import build_model, describe_model
from facade_jax.training.config import check_config
from facade_jax.training.config_files import SHIPPED
from facade_jax.training.datasets import unlabelled_split
from facade_jax.training.experiment import Experiment
from tests.tiny import CLASSES, config


@pytest.mark.parametrize("name", [path.stem for path in SHIPPED.glob("*.py")])
def test_shipped_configs_describe_a_model(name):
    shipped = load_config(name)
    check_config(shipped)
    model = build_model(shipped.model.to_dict(), CLASSES, shipped.data.crop)
    assert describe_model(model) == shipped.model.to_dict()


def test_overrides_take_the_type_of_their_field():
    texts = {"steps": "1e3", "data.crop": "64,96", "data.flip": "false", "data.split": "2"}
    loaded = load_config("configs/quickstart.py", texts | {"optimizer.learning_rate": "1"})
    data = loaded.data
    assert (loaded.steps, data.crop, data.flip, data.split) == (1000, (64, 96), False, "2")
    assert isinstance(loaded.optimizer.learning_rate, float)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data.rot": "x"}, "config.data.rot is not a field; did you mean config.data.root"),
        ({"steps": "many"}, "config.steps takes a value like"),
        ({"steps": "1.5"}, "config.steps takes a value like"),
        ({"data.crop": "64"}, "config.data.crop takes a value like"),
        ({"batch_size": 0}, "config.batch_size is 0"),
        ({"accumulate": 3}, "not a multiple"),
        ({"model.encoder": "resnet19"}, "the encoder is 'resnet19'"),
        ({"model.features": 0}, "config.model.features is 0"),
        ({"precision": "half"}, "precision is 'half'"),
        ({"data.dataset": "ecp"}, "needs its folder"),
    ],
)
def test_a_bad_field_is_named(change, message):
    with pytest.raises(FacadeError, match=message):
        Experiment(config("rpcnet", **change))


def test_a_mistyped_field_in_a_file_is_named(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text((SHIPPED / "quickstart.py").read_text().replace("config.steps", "config.stpes"))
    with pytest.raises(FacadeError, match=r"mine\.py: .*stpes"):
        load_config(path)


def test_pretraining_joins_folders_and_leaves_out_test_photos(tmp_path):
    from PIL import Image

    Image.new("RGB", (8, 8)).save(tmp_path / "one.jpg")
    data = config("mae", **{"data.more_photos": f"{tmp_path},synthetic="}).data
    assert len(unlabelled_split(data).train) == (512 - 2) + 1 + (512 - 32)


def test_only_a_model_with_a_window_class_chooses_its_scale():
    experiment = Experiment(config("detail", **{"data.opening_size": 60, "data.height": 96}))
    saved = experiment.saved_model({})
    assert (saved.opening_size, saved.heights) == (60, (64, 64))
    renamed = dataclasses.replace(experiment.split.train, classes=("mur", "fenetre"))
    experiment.split = experiment.split._replace(train=renamed)
    saved = experiment.saved_model({})
    assert (saved.opening_size, saved.heights) == (0, (96, 96))
