import dataclasses
import json

import numpy as np
import pytest

import facade_jax
from facade_jax.data.datasets import cfp, cityscapes, cmp, ecp
from facade_jax.data.datasets.polygons import occlusion_from_labels
from facade_jax.data.example import HIDDEN, VISIBLE
from facade_jax.facade import surfaces
from facade_jax.training.tasks.completion import channel_table
from facade_jax.vocabulary import IGNORE, UNKNOWN, role_of
from tests import tiny


@pytest.mark.parametrize(
    ("role", "names"),
    [
        ("window", ["Window", " windows", "window_panes", "windowpane, window"]),
        ("balcony", ["Balconies", "balcony-fence"]),
        ("wall", ["Façade", "fac\u0327ade", "construction--structure--building", "house"]),
        ("trim", ["cornice", "sills", "arches", "Window Sill"]),
        ("vehicle", ["bus", "buses", "object--vehicle--bus", "car;auto", "On Rails"]),
        ("ground", ["sidewalk", "pavement", "Crosswalk - Plain", "construction--flat--road"]),
        ("furniture", ["Traffic Sign (Back)", "non-building-infrastructure"]),
        ("other", ["_background_", "unlabeled"]),
        (UNKNOWN, ["foo", "0", "s", "car window", "non-building", "窓"]),
    ],
)
def test_roles(role, names):
    assert {name: role_of(name) for name in names} == dict.fromkeys(names, role)


@pytest.mark.parametrize("dataset", [cfp, cityscapes, cmp, ecp])
def test_every_published_class_is_known(dataset):
    assert UNKNOWN not in map(role_of, dataset.CLASSES)


def test_only_what_is_known_as_wall_counts_as_wall(caplog):
    classes = ("Windows", "wall", "cornice", "sidewalk", "bus", "zorb")
    for _ in range(2):
        table = surfaces.surface_table(classes)
    assert table[:6].tolist() == [surfaces.WINDOW, *[surfaces.WALL] * 2, *[surfaces.ELSEWHERE] * 3]
    (line,) = caplog.messages
    assert line.endswith("do not count as wall: zorb")


def test_a_wall_under_an_unknown_name_is_refused():
    with pytest.raises(facade_jax.FacadeError, match=r"a wall class is needed.*Mauer"):
        surfaces.surface_table(("Mauer", "window"))


def test_synonyms_hide_a_facade_too():
    occlusion = occlusion_from_labels(np.arange(4), ("wall", "Bushes", "bus", "pole"))
    assert occlusion.tolist() == [VISIBLE, HIDDEN, HIDDEN, IGNORE]


def test_synonyms_train_the_completion():
    assert channel_table(("wall", "Windows", "balconies"))[:3].tolist() == [0, 1, 2]


@pytest.mark.slow(on="3.14")
def test_a_model_completes_the_classes_that_it_was_trained_to(tmp_path):
    saved = tiny.saved_model("rpcnet")
    tiles = np.random.default_rng(0).integers(0, 256, (1, *tiny.TILE, 3), np.uint8)

    def planes(window, is_recorded=True):
        classes = tuple(window if name == "window" else name for name in saved.classes)
        model = saved.model.clone(classes=classes, fusion="paper")
        dataclasses.replace(saved, model=model).write(tmp_path)
        if not is_recorded:
            description = json.loads((tmp_path / "model.json").read_text())
            del description["repeats_as"]
            (tmp_path / "model.json").write_text(json.dumps(description))
        return np.asarray(facade_jax.load(tmp_path, precision="float32").parser.run_tiles(tiles))

    completed, left_out = planes("window"), planes("foo")
    assert not np.array_equal(completed, left_out)
    np.testing.assert_array_equal(planes("windows"), completed)
    np.testing.assert_array_equal(planes("Window", is_recorded=False), completed)
    np.testing.assert_array_equal(planes("windows", is_recorded=False), left_out)
