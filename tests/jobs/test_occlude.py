import numpy as np
import pytest
from PIL import Image

import facade_jax
from facade_jax.data.datasets import open_dataset
from facade_jax.data.example import HIDDEN
from facade_jax.data.synthesis import CLASSES, render_facade
from facade_jax.files import write_json
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.masks.files import write_mask
from tests.cli.test_commands import fails, run


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    write_json(folder / "classes.json", CLASSES)
    for seed, part in enumerate(["train", "train", "test"]):
        photo, labels, _ = render_facade(seed, (120, 100))
        write_mask(folder / part / f"é {seed}_mask.png", labels, CLASSES)
        Image.fromarray(photo).save(folder / part / f"é {seed}.png")
    return folder


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_the_copy_is_seeded_and_reads_back_as_a_dataset(source, tmp_path):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        given = ["--dataset", "folder", "--data", source, "--share", "40-50", "--seed", seed]
        run("data", "occlude", *given, "--out", tmp_path / name)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")

    copy, original = open_dataset("occluded", tmp_path / "a"), open_dataset("folder", source)
    assert copy.parts == original.parts
    for stem in copy.stems:
        example, clean = copy.example(stem), original.example(stem)
        np.testing.assert_array_equal(example.labels, clean.labels)
        np.testing.assert_array_equal(read_photo(tmp_path / f"a/clean/{stem}.png"), clean.photo)
        facade = ~np.isin(clean.labels, [CLASSES.index("sky"), CLASSES.index("other")])
        assert 0.4 <= (example.occlusion == HIDDEN)[facade].mean() <= 0.5


def test_scores_can_be_kept_to_the_hidden_pixels(source, tmp_path):
    facade_jax.occlude("folder", source, tmp_path / "copy", only_test=True)
    copy = open_dataset("occluded", tmp_path / "copy")
    (stem,) = copy.stems
    _, labels, occlusion = copy.example(stem)
    write_mask(tmp_path / f"masks/{stem}.png", np.where(occlusion == HIDDEN, labels, 0), CLASSES)
    scores = [
        facade_jax.evaluate(
            "occluded", tmp_path / "copy", predictions=tmp_path / "masks", only_hidden=x
        )
        for x in (True, False)
    ]
    assert scores[0].pixel_accuracy == 100 > scores[1].pixel_accuracy


def test_nothing_is_overwritten_but_the_same_copy(source, tmp_path):
    given, before = ["data", "occlude", "--dataset", "folder", "--data", source], contents(source)
    assert "not an empty folder" in fails(*given, "--out", source)
    for _ in range(2):
        run(*given, "--out", tmp_path / "copy")
    assert "another occluded copy" in fails(*given, "--out", tmp_path / "copy", "--seed", 3)
    assert "rising range" in fails(*given, "--out", tmp_path / "new", "--share", "50-40")
    assert contents(source) == before
