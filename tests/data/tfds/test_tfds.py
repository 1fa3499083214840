import argparse
import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ExifTags, Image

from facade_jax.cli import data as data_command
from facade_jax.data.datasets import Dataset, open_dataset
from facade_jax.data.example import Example
from facade_jax.data.tfds.writer import build_tfds
from facade_jax.errors import FacadeError
from facade_jax.files import write_json
from facade_jax.imaging.masks.files import write_mask
from facade_jax.vocabulary import IGNORE

tfds = pytest.importorskip("tensorflow_datasets")

CLASSES = ("wall", "fenêtre", "front door")
IDS = np.array([[0, 1, 2], [2, IGNORE, 0]], np.uint8)


def toy_dataset(**options):
    rng = np.random.default_rng(0)
    examples = {
        stem: Example(
            rng.integers(0, 256, (5, 7, 3), np.uint8),
            rng.choice(np.array(ids, np.uint8), (5, 7)),
            rng.choice(np.array([0, IGNORE, *ids[:1]], np.uint8), (5, 7)),
        )
        for stem, ids in {"a": [1, 0, 2, IGNORE], "b/é": [0, IGNORE], "c": [1]}.items()
    }
    return Dataset("toy", CLASSES, tuple(examples), examples.get, **options)


def png(pixels):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()


def build_foreign(root, features, record):
    """Someone else's dataset, foreign/fine:2.1.0, with none of our metadata."""
    folder = root / "foreign/fine/2.1.0"
    folder.mkdir(parents=True)
    identity = tfds.core.DatasetIdentity(
        "foreign", tfds.core.Version("2.1.0"), str(folder), __name__, config_name="fine"
    )
    info = tfds.core.DatasetInfo(builder=identity, features=tfds.features.FeaturesDict(features))
    writer = tfds.core.SequentialWriter(info, 1, file_format="array_record")
    writer.initialize_splits(["train", "validation"])
    writer.add_examples({"train": [record, record], "validation": [record]})
    writer.close_all()
    return folder


@pytest.mark.parametrize("parts", [{}, {"train": ("c", "a"), "val": ("b/é",)}])
def test_everything_survives_a_build(tmp_path, parts):
    dataset = toy_dataset(parts=parts)
    build_tfds(dataset, tmp_path)
    built = open_dataset("tfds:toy", tmp_path)
    assert (built.classes, built.stems, built.parts) == (CLASSES, dataset.stems, parts)
    stems = built.stems * 10
    with ThreadPoolExecutor(4) as pool:
        for stem, example in zip(stems, pool.map(built.example, stems), strict=True):
            np.testing.assert_equal(example, dataset.example(stem))


def test_tfds_itself_reads_a_build(tmp_path):
    dataset = toy_dataset()
    builder = tfds.builder_from_directory(build_tfds(dataset, tmp_path))
    assert builder.info.features["mask"].names == list(CLASSES)
    record = builder.as_data_source("train")[0]
    np.testing.assert_array_equal(record["image"], dataset.photo("a"))
    np.testing.assert_array_equal(record["mask"][..., 0], dataset.labels("a"))


def test_the_command_keeps_palette_labels_and_upright_photos(tmp_path, capsys):
    source = tmp_path / "cmp"
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    for stem in ("b1", "b5"):
        write_mask(source / f"{stem}.png", IDS % 3 + 1, ["wall", "sky", "door", "window"])
    Image.new("RGB", (3, 2), "teal").save(source / "b1.jpg")
    Image.new("RGB", (2, 3), "teal").save(source / "b5.jpg", exif=exif)
    parser = argparse.ArgumentParser()
    data_command.add_arguments(parser)
    arguments = ["tfds", "--dataset=cmp", f"--data={source}", f"--out={tmp_path / 'out'}"]
    for _ in range(2):  # The second build replaces the first.
        data_command.run(parser.parse_args(arguments))
    assert "--dataset tfds:cmp" in capsys.readouterr().out

    built = open_dataset("tfds:cmp:1.0.0", tmp_path / "out")
    assert built.parts == {"train": ("b1",), "test": ("b5",)}
    for stem in built.stems:
        np.testing.assert_array_equal(built.labels(stem), IDS % 3)
        np.testing.assert_equal(built.example(stem), open_dataset("cmp", source).example(stem))


def test_a_failed_build_keeps_the_last_good_one(tmp_path):
    good = toy_dataset()
    folder = build_tfds(good, tmp_path)
    with pytest.raises(FacadeError, match="has no d"):
        build_tfds(Dataset("toy", CLASSES, ("a", "d"), good.example), tmp_path)
    assert list(folder.parent.iterdir()) == [folder]
    assert open_dataset("tfds:toy", tmp_path).stems == good.stems


def test_another_dataset_is_never_replaced(tmp_path):
    (tmp_path / "toy/1.0.0").mkdir(parents=True)
    with pytest.raises(FacadeError, match="holds another dataset"):
        build_tfds(toy_dataset(), tmp_path)


def test_a_foreign_palette_mask_gives_indices(tmp_path):
    write_mask(tmp_path / "mask.png", IDS, CLASSES)
    folder = build_foreign(
        tmp_path,
        {
            "image_left": tfds.features.Image(),
            "segmentation_label": tfds.features.Image(shape=(None, None, 1)),
            "label": tfds.features.ClassLabel(names=["cat"]),
        },
        {"image_left": png(IDS), "segmentation_label": tmp_path / "mask.png", "label": 0},
    )
    dataset = open_dataset("tfds:foreign/fine:2.1.0", tmp_path)
    assert dataset.classes == ("0", "1", "2")
    assert dataset.parts["validation"] == ("validation_000000",)
    np.testing.assert_array_equal(dataset.example("train_000001").labels, IDS)

    write_json(folder / "classes.json", CLASSES)
    assert open_dataset("tfds:foreign/fine", tmp_path).classes == CLASSES
    assert open_dataset("tfds:foreign/fine", tmp_path, with_labels=False).classes == ()


def test_foreign_tensors_are_read(tmp_path):
    photo = np.dstack([IDS] * 3)
    features = {
        "image": tfds.features.Tensor(shape=(2, 3, 3), dtype=np.uint8),
        "mask": tfds.features.Tensor(shape=(2, 3), dtype=np.int32),
    }
    build_foreign(tmp_path, features, {"image": photo, "mask": IDS.astype(np.int32)})
    example = open_dataset("tfds:foreign/fine", tmp_path).example("train_000000")
    np.testing.assert_equal(example, (photo, IDS, None))


def test_foreign_images_alone_are_unlabelled_photos(tmp_path):
    build_foreign(tmp_path, {"picture": tfds.features.Image()}, {"picture": png(IDS)})
    dataset = open_dataset("tfds:foreign/fine", tmp_path)
    photo, labels, _ = dataset.example("train_000000")
    np.testing.assert_array_equal(photo[..., 1], IDS)
    assert dataset.classes == () and (labels == IGNORE).all()


@pytest.mark.parametrize("name", ["absent", "toy:9.0.0", "toy/config", "not a name", ""])
def test_a_missing_dataset_is_named(tmp_path, name):
    build_tfds(toy_dataset(), tmp_path)
    with pytest.raises(FacadeError, match=rf"^[^\n]*{name}[^\n]*$"):
        open_dataset(f"tfds:{name}", tmp_path)


def test_a_damaged_file_is_named(tmp_path):
    shard = next(build_tfds(toy_dataset(), tmp_path).glob("*.array_record*"))
    shard.write_bytes(shard.read_bytes()[:100])
    with pytest.raises(FacadeError, match="cannot read a"):
        open_dataset("tfds:toy", tmp_path).example("a")


def test_tfrecord_files_say_what_to_do(tmp_path):
    info = build_tfds(toy_dataset(), tmp_path) / "dataset_info.json"
    info.write_text(info.read_text().replace('"array_record"', '"tfrecord"'))
    with pytest.raises(FacadeError, match="file_format='array_record'"):
        open_dataset("tfds:toy", tmp_path)
