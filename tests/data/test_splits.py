import json

import pytest

from facade_jax.data.datasets import Dataset
from facade_jax.data.splits import split_dataset
from facade_jax.errors import FacadeError

STEMS = tuple(f"p{number}" for number in range(10))


def dataset(stems=STEMS, **options):
    return Dataset("toy", ("wall",), tuple(stems), read_example=None, **options)


def stems_of(split):
    return [part.stems for part in split]


def test_a_json_file_names_the_test_photos(tmp_path):
    path = tmp_path / "s.json"
    path.write_text(json.dumps({"1": ["p0"], "2": ["p9", "p8.jpg"]}))
    assert stems_of(split_dataset(dataset(), path, "2")) == [STEMS[:8], (), STEMS[8:]]
    for split in (None, "3"):
        with pytest.raises(FacadeError, match=r"s\.json .*it has 1, 2"):
            split_dataset(dataset(), path, split)


def test_a_text_list_takes_names_as_people_write_them(tmp_path):
    lines = ["p1", "", " p2.JPG ", r"images\p3.png", "/img/p4.jpg /label/p4.png", "à v1.2", ""]
    path = tmp_path / "test.txt"
    path.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    test = split_dataset(dataset([*STEMS, "a\u0300 v1.2"]), path).test
    assert test.stems == ("a\u0300 v1.2", "p1", "p2", "p3", "p4")


@pytest.mark.parametrize(
    ("text", "message"),
    [("p1\np77", "has no 'p77'"), ("p1 p2", "'p1 p2'"), ("p1.jpg p2.jpg", "p2"), ("\n", "no test")],
)
def test_a_bad_list_is_named(tmp_path, text, message):
    (tmp_path / "test.txt").write_text(text)
    with pytest.raises(FacadeError, match=rf"test\.txt: .*{message}"):
        split_dataset(dataset(), tmp_path / "test.txt")


@pytest.mark.parametrize("name", ["artdeco_rpcnet", "artdeco_deepfacade.json"])
def test_published_lists_are_found_by_name(name):
    split = split_dataset(dataset(f"facade_{n}" for n in range(1, 81)), name, "1")
    assert (len(split.train), len(split.test)) == (66, 14)


@pytest.mark.parametrize("name", ["ecp_pflnet", "artdeco_rpcnet", "artdeco_deepfacade"])
def test_published_lists_are_the_authors(real_data, name):
    lists = json.loads((real_data / "splits" / f"{name}.json").read_text())
    for split, stems in lists.items():
        assert split_dataset(dataset(stems), name, split).test.stems == tuple(sorted(stems))


def test_folds_partition_whatever_the_order_of_files():
    def tests(stems, seed):
        return [split_dataset(dataset(stems), None, n, 3, seed).test.stems for n in "123"]

    folds = tests(STEMS, seed=0)
    assert sorted(sum(folds, ())) == list(STEMS)
    assert list(map(len, folds)) == [4, 3, 3]
    assert folds == tests(STEMS[::-1], seed=0) != tests(STEMS, seed=1)


def test_validation_comes_out_of_training():
    whole = split_dataset(dataset(), folds=5)
    train, validation, test = split_dataset(dataset(), folds=5, validation=3)
    assert (len(validation), test.stems) == (3, whole.test.stems)
    assert sorted(train.stems + validation.stems) == list(whole.train.stems)


def test_an_own_split_trains_on_no_other_part():
    own = dataset(parts={"train": STEMS[:6], "valid": STEMS[6:8], "test": STEMS[8:]})
    assert stems_of(split_dataset(own)) == [STEMS[:6], (), STEMS[8:]]
    assert stems_of(split_dataset(own, split="val")) == [STEMS[:6], (), STEMS[6:8]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no split of its own: give a split file"),
        ({"split_file": "nope"}, "no such split file, nor one of .*ecp_pflnet"),
        ({"split_file": "ecp_pflnet", "folds": 5}, "not both"),
        ({"folds": 1}, "from 2"),
        ({"folds": 5, "split": "0"}, "no split '0'"),
        ({"folds": 5, "validation": 8}, "8 validation photos out of 8"),
    ],
)
def test_an_impossible_split_says_why(options, message):
    with pytest.raises(FacadeError, match=message):
        split_dataset(dataset(), **options)
