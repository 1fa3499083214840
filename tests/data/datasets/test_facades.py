import numpy as np
import pytest

from facade_jax import FacadeError
from facade_jax.data.cutouts import cutouts_of
from facade_jax.data.datasets import Dataset, dataset_classes, facades, open_dataset
from facade_jax.data.datasets.polygons import occlusion_from_labels
from facade_jax.data.example import Example
from facade_jax.data.splits import split_dataset
from facade_jax.files import read_json
from facade_jax.vocabulary import IGNORE
from facade_jax.weights.saved_model import BUNDLED_FOLDER, DESCRIPTION_FILE

HSLU = dataset_classes("hslu")


def street():
    """A house with a bush in front and a car beside it."""
    labels = np.full((100, 100), HSLU.index("background"), np.uint8)
    photo = np.full((100, 100, 3), 128, np.uint8)
    labels[80:], labels[20:80, :60] = HSLU.index("street"), HSLU.index("facade")
    labels[40:60, 20:40], labels[75:90, 65:95] = HSLU.index("vegetation"), HSLU.index("car")
    photo[40:60, 20:40] = (40, 140, 40)
    return Example(photo, labels, occlusion_from_labels(labels, HSLU))


@pytest.mark.parametrize("name", facades.SOURCES)
def test_every_class_of_a_set_has_a_meaning(name):
    meanings = {facades.SOURCES[name].renamed.get(old, old) for old in dataset_classes(name)}
    assert meanings <= {*facades.CLASSES, *facades.UNIONS, None}


def test_a_street_says_no_more_than_is_known():
    labels = facades.relabelled(street(), HSLU, "hslu").labels
    names = dict(enumerate((*facades.CLASSES, *facades.UNIONS))) | {IGNORE: "unknown"}
    found = [names[labels[place]] for place in [(5, 5), (30, 5), (50, 30), (85, 80), (95, 5)]]
    assert found == ["sky", "wall door roof", "unknown", "other", "other"]


def test_the_sky_and_the_blank_corner_in_cmps_rectangle_are_not_taught_as_wall():
    classes = dataset_classes("cmp")
    labels = np.full((100, 100), classes.index("facade"), np.uint8)
    labels[50:60, 20:80], labels[95:] = classes.index("window"), classes.index("background")
    photo = np.random.default_rng(0).integers(60, 200, (100, 100, 3), np.uint8)
    photo[:25], photo[70:, :15] = (200, 220, 250), 0
    labels = facades.relabelled(Example(photo, labels), classes, "cmp").labels
    names = (*facades.CLASSES, *facades.UNIONS)
    found = [names[labels[row, 50]] for row in (10, 35, 55, 80, 98)] + [names[labels[80, 5]]]
    assert found == ["sky", "other wall roof sky", "window", "wall", "other", "other"]


def test_cars_and_leafy_plants_are_cut_out_but_bare_trees_are_not():
    def real_areas(example):
        draw = cutouts_of(Dataset("hslu", HSLU, ("a",), lambda _: example))
        cutouts = [draw(np.random.default_rng(seed)) for seed in range(12)]
        return {x.shape[:2] for x in cutouts if len(x) < 100}

    assert real_areas(street()) == {(20, 20), (30, 30)}
    assert real_areas(street()._replace(photo=np.full((100, 100, 3), 128, np.uint8))) == {(30, 30)}


def test_a_missing_or_unknown_set_is_named(tmp_path):
    with pytest.raises(FacadeError, match="has no folder cmp"):
        open_dataset("facades:cmp", tmp_path)
    with pytest.raises(FacadeError, match="'paris'"):
        open_dataset("facades:paris", tmp_path)


def test_no_held_out_photo_is_trained_on(real_data):
    held = set()
    for name, lists, splits in [
        ("ecp", "ecp_pflnet", "12"),
        ("artdeco", "artdeco_rpcnet", "12"),
        ("ruemonge", None, ["val"]),
        ("cmp", None, ["test"]),
        ("hslu", None, ["test"]),
    ]:
        dataset = facades.open_source(real_data, name)
        for split in splits:
            held |= {f"{name}/{stem}" for stem in split_dataset(dataset, lists, split).test.stems}
    usable = set(open_dataset("facades", real_data).stems)
    shipped = set(read_json(BUNDLED_FOLDER / DESCRIPTION_FILE)["training"]["photos"])
    assert (len(usable), len(held & usable)) == (875, 0)
    assert shipped <= usable and {stem.split("/")[0] for stem in shipped} == set(facades.SOURCES)
