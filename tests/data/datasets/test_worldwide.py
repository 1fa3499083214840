from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from facade_jax import FacadeError
from facade_jax.data.datasets import facades, open_dataset, stanford, worldwide
from facade_jax.data.datasets.model_labelled import known_of_boxes, known_of_scene, mask_name
from facade_jax.data.drawn import read_drawings
from facade_jax.data.example import HIDDEN, VISIBLE, Example
from facade_jax.data.held_out import is_held_out
from facade_jax.data.in_front import CLEAR, behind_things
from facade_jax.data.knowledge import (
    CLASSES,
    HIDDEN_BUILDING,
    UNKNOWN,
    as_masks,
    names_in,
    seen,
    write_known,
)
from facade_jax.imaging.duplicates import same_files
from facade_jax.labelling.photos import drawings_of, photos_to_label
from facade_jax.vocabulary import IGNORE, role_of
from tests.data.datasets.test_facades import HSLU, street

LABELS = (*CLASSES, *worldwide.UNIONS)
RECIPE = Path(__file__).parents[3] / "labels"
LABELLED = [Path(x) for x in ("unlabelled", "streets", "stanford/images", "spb/images")]


def test_the_eight_classes_keep_their_ids_and_a_garage_is_a_door():
    assert (*facades.CLASSES, "garage", "ground") == CLASSES
    assert (role_of("garage"), role_of("ground")) == ("door", "ground")


def test_a_label_is_the_smallest_union_that_rules_out_nothing_possible():
    known = np.arange(1, 1024, dtype=np.uint16)
    labels, _ = as_masks(known, worldwide.UNIONS)
    meanings = [set(names_in(seen(name))) for name in LABELS]
    for bits, label in zip(known, labels, strict=True):
        fitting = [len(x) for x in meanings if x >= set(names_in(bits))]
        if label == IGNORE:
            assert not fitting
        else:
            assert meanings[label] >= set(names_in(bits)) and len(meanings[label]) == min(fitting)


def test_only_what_stands_before_a_building_hides_it():
    things, walls, roofs = np.zeros((3, 100, 200), bool)
    walls[50:80, 20:100], roofs[35:50, 20:100] = True, True
    things[60:90, 40:60] = things[10:35, 70:90] = things[50:80, 100:190] = True
    known = behind_things(things, walls & ~things, roofs)
    bush, its_foot, behind_roof, beside, far = known[[65, 88, 20, 60, 60], [50, 50, 80, 105, 180]]
    assert (bush, behind_roof, far) == (HIDDEN_BUILDING, CLEAR, CLEAR)
    assert beside == CLEAR | HIDDEN_BUILDING and its_foot != HIDDEN_BUILDING


def test_a_street_of_hslu_gets_ground_and_a_car_beside_the_house_is_not_hidden():
    known = worldwide.known_of_public(street(), HSLU, "hslu")[1]
    found = known[[5, 30, 50, 88, 95], [5, 5, 30, 90, 5]].tolist()
    facade = seen("wall door roof garage")
    assert found == [seen("sky"), facade, HIDDEN_BUILDING, CLEAR, seen("ground")]


def test_a_pasted_tree_hides_only_a_building():
    names = "window", "wall roof", "sky", "other ground", "other wall roof sky"
    labels = np.array([[*map(LABELS.index, names), IGNORE]] * 2, np.uint8)
    occlusion = np.array([[HIDDEN] * 6, [VISIBLE] * 6], np.uint8)
    crop = worldwide.hidden_only_before_buildings(Example(np.zeros((2, 6, 3)), labels, occlusion))
    assert crop.labels[0].tolist() == [*labels[0, :2], 0, 0, IGNORE, IGNORE]
    assert crop.occlusion[0].tolist() == [HIDDEN, HIDDEN, VISIBLE, VISIBLE, IGNORE, IGNORE]
    assert (crop.labels[1] == labels[1]).all() and not crop.occlusion[1].any()


def test_only_a_wide_box_in_the_lowest_row_may_be_a_shop():
    windows = np.array([[0, 0, 60, 30], [0, 50, 60, 80], [70, 50, 90, 90]], float)
    boxes = dict.fromkeys(("signboard", "arch", "door"), np.zeros((0, 4))) | {"window": windows}
    known = known_of_boxes(boxes, (100, 100))
    found = [names_in(x) for x in known[[15, 65, 70, 15], [30, 30, 80, 1]]]
    assert found == [("window",), ("window", "shop"), ("window",), ("wall", "window")]
    assert known[40, 30] == UNKNOWN


def test_a_scene_without_a_building_hides_nothing():
    labels = np.full((20, 20), stanford.CLASSES.index("tree"), np.uint8)
    labels[15:] = stanford.CLASSES.index("grass")
    known = known_of_scene(labels)
    assert known[[5, 14, 18], 5].tolist() == [CLEAR, seen("other ground"), seen("ground")]


def test_a_test_photo_of_spb_is_held_out_in_its_training_folder_too(tmp_path):
    root = tmp_path / "spb"
    for name in ("train/a", "train/b", "test/b"):
        for kind in ("images", "labels"):
            (root / kind / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8)).save(root / f"images/{name}.jpg")
        (root / f"labels/{name}.txt").write_text("0 0.5 0.5 0.5 0.5")
    (root / "data.yaml").write_text("train: images/train\nval: images/test\nnames: [window]")
    dataset = open_dataset("spb", root)
    assert (dataset.parts["train"], len(dataset.parts["test"]), len(dataset)) == (("a",), 1, 2)
    assert [x.stem for x in root.glob("images/*/*") if not is_held_out(x)] == ["a"]


def test_etrims_has_nothing_to_train_on_and_cannot_be_joined(tmp_path):
    for folder, name in (("images", "a.jpg"), ("annotations", "a.png")):
        (tmp_path / folder / "08_etrims-ds").mkdir(parents=True)
        image = Image.fromarray(np.array([[0, 2, 8]], np.uint8))
        image.save(tmp_path / folder / "08_etrims-ds" / name)
    dataset = open_dataset("etrims", tmp_path)
    _, labels, occlusion = dataset.example("a")
    assert dataset.parts == {"train": (), "test": ("a",)}
    assert labels.tolist() == [[IGNORE, *map(dataset.classes.index, ("car", "window"))]]
    assert occlusion.tolist() == [[IGNORE, HIDDEN, VISIBLE]]
    with pytest.raises(FacadeError, match="'etrims'"):
        open_dataset("facades:etrims", tmp_path)


def test_the_real_sets_are_read_and_no_held_out_photo_is_trained_on(real_data, tmp_path):
    sets = {name: open_dataset(name, real_data) for name in ("etrims", "spb", "stanford")}
    sizes = [[len(x.parts[part]) for part in ("train", "test")] for x in sets.values()]
    assert sizes == [[0, 60], [229, 50], [289, 70]]
    held = [x.photo_files[stem] for x in sets.values() for stem in x.parts["test"]]
    for folder in ("houses", "glass", "structures"):
        held += (real_data / "unlabelled" / folder).glob("*[05].jpg")

    # The photos that `label apply` takes, with their drawings but without the slow probe.
    photos = photos_to_label(real_data, LABELLED, RECIPE)
    drawn = drawings_of(photos, RECIPE)
    for name in photos:
        known = drawn[name].known((96, 96)) if name in drawn else np.full((8, 8), UNKNOWN)
        write_known(tmp_path / mask_name(name, name in drawn), known)
    assert len(photos) == 1537

    dataset = open_dataset(f"worldwide:{tmp_path}", real_data)
    public = set(open_dataset("facades", real_data).stems)
    assert public < set(dataset.stems)
    assert not list(same_files([real_data / x for x in dataset.stems if x not in public], held))
    stems = (*dataset.sample(60), *drawn)
    found = np.concatenate([np.unique(dataset.labels(stem)) for stem in stems])
    assert set(range(len(CLASSES))) <= set(found.tolist()) <= {*range(len(LABELS)), IGNORE}


def test_a_mask_replaces_a_public_photos_labels_unless_that_is_held_out(real_data, tmp_path):
    write_known(tmp_path / "cmp/base/cmp_b0001.jpg.png", np.full((8, 8), seen("garage")))
    dataset = open_dataset(f"worldwide:{tmp_path}", real_data)
    assert (dataset.labels("cmp/cmp_b0001") == CLASSES.index("garage")).all()
    assert not [stem for stem in dataset.stems if stem.endswith(".jpg")]
    write_known(tmp_path / "cmp/base/cmp_b0005.jpg.png", np.full((8, 8), seen("garage")))
    with pytest.raises(FacadeError, match="kept for scoring: cmp/base/cmp_b0005"):
        open_dataset(f"worldwide:{tmp_path}", real_data)


def test_drawings_settle_what_hslu_leaves_open_and_never_overrule_it(real_data):
    file = RECIPE / "hslu.json"
    own = worldwide.public_photos(real_data, worldwide.public_sets(real_data))
    drawn, dataset = read_drawings(file), open_dataset(f"worldwide:{file}", real_data)
    assert set(drawn) <= set(own)
    meanings, found = worldwide._bits_by_label(LABELS), set()
    for photo in (own[name] for name in list(drawn)[::4]):
        before, occlusion = as_masks(photo.read()[1], worldwide.UNIONS)
        after = dataset.example(photo.stem)
        assert (meanings[after.labels] & meanings[before]).all()
        assert (after.labels == before)[before < len(CLASSES)].all()
        assert (after.occlusion == occlusion).all()
        found |= {LABELS[x] for x in np.unique(after.labels[before >= len(CLASSES)]) if x != IGNORE}
    assert {"wall", "door", "garage", "roof"} <= found


def test_drawings_of_no_public_photo_are_refused(real_data):
    with pytest.raises(FacadeError, match=r"drawn\.json: has no drawing of a training photo"):
        open_dataset(f"worldwide:{RECIPE / 'drawn.json'}", real_data)
